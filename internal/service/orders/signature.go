package orders

import (
	"encoding/binary"
	"hash/fnv"
	"slices"

	"ordersaga/internal/store"
)

// A signature tells which of 64 blocks of orders may have a text or a SKU. It is one Bloom filter for each block, stored side by side: bit
// b of every word belongs to block b. So the AND of the few words that a term picks has a bit for each block that may have the term.
//
// The words are divided into shards, and all words of a term lie in one shard. A search therefore reads a shard for each of its terms, and
// not the whole signature. Signatures are stored, so the hashes and the constants of this file must never change.
type signature []shard

// shard is a run of shardWords little-endian words.
type shard []byte

const (
	blocksInSignature = 64
	// shardWords makes a shard, in base64, just fit one page of SQLite.
	shardWords = 360
	// bytesPerShard is how many bytes of searched text one shard is made for. About a third of the bits are then set.
	bytesPerShard = 5 * shardWords
	// skuWeight is the number of bytes of text that set about as many bits as one SKU does.
	skuWeight = 2
	// maxShards keeps a signature small enough for one commit. A fuller signature only lets more blocks through.
	maxShards = 512
	// longestGram is the longest run of bytes that is a term. Shorter runs tell numbers apart too poorly: with the digits of its ids and
	// references, one block in fifteen has a given run of four digits.
	longestGram = 5
	// maxGrams bounds the shards that a search for a long text reads of each signature.
	maxGrams = 24
)

// term is a run of bytes of a text, or a SKU. It picks a shard, and some words of that shard.
type term struct {
	hash  uint64
	words int
}

// mix is the finaliser of SplitMix64, by which each bit of the result depends on all bits of x.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// gramTerm returns the term of a run of at most longestGram bytes. A run of up to three picks more words, since it may be all that a search
// has.
func gramTerm(gram string) term {
	packed := uint64(1)
	for i := range len(gram) {
		packed = packed<<8 | uint64(gram[i])
	}
	if len(gram) <= 3 {
		return term{mix(packed), 5}
	}
	return term{mix(packed), 3}
}

// textTerms returns terms that every block has whose orders contain the text, in any letter case. The longest runs come first.
func textTerms(text string) (terms []term) {
	text = store.FoldCase(text)
	for length := min(longestGram, len(text)); length > 0; length-- {
		for at := 0; at+length <= len(text) && len(terms) < maxGrams; at++ {
			if t := gramTerm(text[at : at+length]); !slices.Contains(terms, t) {
				terms = append(terms, t)
			}
		}
	}
	return terms
}

// skuTerms returns the terms of a SKU. There are two, since one alone would let about one block in 200 through by chance.
func skuTerms(sku string) []term {
	hash := fnv.New64a()
	hash.Write([]byte(sku))
	return []term{{mix(hash.Sum64()), 5}, {mix(^hash.Sum64()), 5}}
}

func (t term) shardAmong(shards int) int { return int(t.hash >> 32 * uint64(shards) >> 32) }

// offsets yields the place in its shard of each of the term's words.
func (t term) offsets(yield func(int) bool) {
	const bits = 12
	for i, rest := 0, mix(t.hash); i < t.words && yield(8*int(rest%(1<<bits)*shardWords>>bits)); i++ {
		rest >>= bits
	}
}

// blocksWith returns a bit for each block that may have the term. The shard must be the term's.
func (s shard) blocksWith(t term) uint64 {
	blocks := ^uint64(0)
	for offset := range t.offsets {
		blocks &= binary.LittleEndian.Uint64(s[offset:])
	}
	return blocks
}

// searchable is what a signature records of one order.
type searchable struct {
	placedAt int64
	// texts have been through store.FoldCase.
	texts    []string
	skuTerms []term
	// damaged is set if the order's lines cannot be read. Its block then passes every search, so that a list reports the damage.
	damaged bool
}

// signatureOf returns the signature of at most blocksInSignature blocks.
func signatureOf(blocks [][]searchable) signature {
	size := 0
	for _, block := range blocks {
		for _, o := range block {
			size += skuWeight * len(o.skuTerms) / 2
			for _, text := range o.texts {
				size += len(text)
			}
		}
	}
	s := make(signature, min(size/bytesPerShard+1, maxShards))
	for i := range s {
		s[i] = make(shard, 8*shardWords)
	}
	for number, block := range blocks {
		for _, o := range block {
			s.addOrder(number, o)
		}
	}
	return s
}

func (s signature) addOrder(block int, o searchable) {
	byteOfWord, bit := block/8, byte(1)<<(block%8)
	add := func(t term) {
		words := s[t.shardAmong(len(s))]
		for offset := range t.offsets {
			words[offset+byteOfWord] |= bit
		}
	}
	for _, t := range o.skuTerms {
		add(t)
	}
	for _, text := range o.texts {
		for at := range len(text) {
			for end := at + 1; end <= min(at+longestGram, len(text)); end++ {
				add(gramTerm(text[at:end]))
			}
		}
	}
	if o.damaged {
		for _, words := range s {
			for offset := byteOfWord; offset < len(words); offset += 8 {
				words[offset] |= bit
			}
		}
	}
}
