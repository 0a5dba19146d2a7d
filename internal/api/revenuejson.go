package api

import (
	"encoding/json"
	"io"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"ordersaga/internal/service/sales"
)

// jsonFormat is the framework's JSON, except that a report of revenue is written by hand. That report comes in one page, so a year by the
// hour has 50,000 amounts, and encoding/json would take longer to write them than the service takes to add them up.
var jsonFormat = huma.Format{
	Unmarshal: huma.DefaultJSONFormat.Unmarshal,
	Marshal: func(w io.Writer, body any) error {
		report, isRevenue := body.(List[sales.Revenue])
		if !isRevenue {
			return huma.DefaultJSONFormat.Marshal(w, body)
		}
		_, err := w.Write(revenueJSON(report.Items))
		return err
	},
}

// revenueJSON returns exactly what encoding/json makes of a List of the rows.
func revenueJSON(rows []sales.Revenue) []byte {
	const usualRowBytes = 200
	text := append(make([]byte, 0, usualRowBytes*len(rows)), `{"items":[`...)
	for i := range rows {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendRevenue(text, &rows[i])
	}
	return append(text, "]}\n"...)
}

func appendRevenue(text []byte, r *sales.Revenue) []byte {
	text = append(text, '{')
	if !r.Start.IsZero() {
		text = append(r.Start.AppendFormat(append(text, `"start":"`...), time.RFC3339Nano), `",`...)
	}
	currency, _ := json.Marshal(r.Currency) // A text always encodes.
	text = append(append(text, `"currency":`...), currency...)
	text = strconv.AppendInt(append(text, `,"orders":`...), r.Orders, 10)
	text = r.Revenue.Append(append(text, `,"revenue":`...))
	text = r.AverageOrder.Append(append(text, `,"averageOrder":`...))
	text = r.Goods.Append(append(text, `,"goods":`...))
	text = r.Shipping.Append(append(text, `,"shipping":`...))
	text = r.Fees.Append(append(text, `,"fees":`...))
	text = r.Tax.Append(append(text, `,"tax":`...))
	text = r.Refunded.Append(append(text, `,"refunded":`...))
	return append(text, '}')
}
