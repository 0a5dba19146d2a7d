package orders

import (
	"hash/crc32"
	"slices"
	"strings"
	"testing"
)

// A search reads the signatures that earlier releases have stored. If they were made differently, it would miss orders without any error.
func TestTheBytesOfASignatureNeverChange(t *testing.T) {
	ann := searchable{texts: []string{"web-100000", "zoé@example.org"}, skuTerms: skuTerms("MUG")}
	wordy := searchable{texts: []string{strings.Repeat("0123456789", bytesPerShard/10)}}
	signed := signatureOf([][]searchable{{ann}, {wordy}})
	if shards, sum := len(signed), crc32.ChecksumIEEE(slices.Concat(signed...)); shards != 2 || sum != 0xebdf523c {
		t.Errorf("the signature has %d shards and the checksum %#x; a new form needs an upgrade that deletes the stored ones", shards, sum)
	}
}
