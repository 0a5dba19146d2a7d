package upgrade

import "testing"

func TestATupleGetsTheNamesOfItsFields(t *testing.T) {
	for _, c := range []struct{ column, stored, want string }{
		{"items", `[["MUG",2,9.50],["A \"B\"",1,0,0,null,0]]`, `[{"sku":"MUG","quantity":2,"unitPrice":9.50},{"sku":"A \"B\"","quantity":1,"unitPrice":0,"tax":0}]`},
		{"items", `[{"sku":"MUG","quantity":2,"unitPrice":9.50}]`, `[{"sku":"MUG","quantity":2,"unitPrice":9.50}]`},
		{"journal", `null`, `null`},
		{"journal", `[["PaymentFailed",1893456000605208,0,"declined"],["StepWaiting","2030-01-01T01:00:00+01:00",0,0,0,0,0,0,["redirect",0,"/x"]]]`,
			`[{"type":"PaymentFailed","time":"2030-01-01T00:00:00.605208Z","detail":"declined"},` +
				`{"type":"StepWaiting","time":"2030-01-01T01:00:00+01:00","action":{"type":"redirect","redirectUrl":"/x"}}]`},
		{"purchase", `null`, `null`},
		{"purchase", `[["bob",[["A",1,5]],"JPY",0,0,0,{"city":"Kobe"},0,0,0,null,[["fee",0,0]],true],5,1893456000000000,0,0,true]`,
			`{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":5}],"currency":"JPY","shippingAddress":{"city":"Kobe"},` +
				`"charges":[{"kind":"fee","amount":0}],"taxIncluded":true,"total":5,"placedAt":"2030-01-01T00:00:00Z","erased":true}`},
		{"progress", `{"payment":["done",1,0,"ch_1"],"inventory":[]}`, `{"inventory":{},"payment":{"result":"done","seq":1,"reference":"ch_1"}}`},
	} {
		if got, err := columnLayouts[c.column](nil, []byte(c.stored)); string(got) != c.want || err != nil {
			t.Errorf("%s became %s (error: %v), and not %s", c.stored, got, err, c.want)
		}
	}
}

func TestADamagedTupleIsAnError(t *testing.T) {
	for _, stored := range []string{`[["MUG",2`, `{}`, `[["A",1,1,0,0,0,"one field too many"]]`} {
		if got, err := linesLayout(nil, []byte(stored)); err == nil {
			t.Errorf("%s became %s", stored, got)
		}
	}
}
