package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"ordersaga/internal/domain/money"
)

var (
	// twoWays is such as 1.234, whose mark may set off decimals or thousands.
	twoWays = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	// grouped is a whole part with thousands set off, in the Indian way too.
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(_\d{2,3})*_\d{3}$`)
)

// splitSign takes a currency's sign or code off either end of an amount.
func splitSign(cell string) (number, sign string) {
	number = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })
	if !strings.ContainsFunc(number, unicode.IsDigit) {
		return cell, ""
	}
	return number, strings.TrimSpace(strings.Replace(cell, number, "", 1))
}

// ownMark returns the decimal mark that a number shows by itself, or "".
func ownMark(number string) string {
	last := strings.LastIndexAny(number, ".,")
	switch {
	case last < 0 || twoWays.MatchString(number):
		return ""
	case strings.Count(number, number[last:last+1]) > 1:
		return otherMark(number[last : last+1])
	}
	return number[last : last+1]
}

func otherMark(mark string) string {
	if mark == "." {
		return ","
	}
	return "."
}

// numerals reads the numbers of one file.
type numerals struct {
	// mark is the file's decimal mark. Unless it is forced, it decides only what reads two ways.
	mark   string
	forced bool
}

// numerals finds the file's decimal mark from the fields that hold numbers; price is -1 if none holds money.
func (s *sheet) numerals(chosen string, count, price int) (numerals, error) {
	if chosen != "" {
		return numerals{mark: chosen, forced: true}, nil
	}
	marks := map[string]bool{}
	var doubt error
	for r := range s.rows() {
		for i, cell := range r.cells {
			if i != count && i != price || r.overflows || !strings.ContainsAny(cell, ".,") {
				continue
			}
			number, _ := splitSign(cell)
			if mark := ownMark(number); mark != "" {
				_, err := numerals{}.read(number)
				marks[mark] = marks[mark] || err == nil
			} else if plainPrice := i == price && s.header.separator == ',' && strings.Contains(number, "."); doubt == nil && !plainPrice {
				doubt = fmt.Errorf("line %d: the %s %.40q has either decimals or thousands; "+
					"name the file's decimal mark with --decimal point or --decimal comma", s.line(r.start), s.fields[i].name, cell)
			}
		}
	}
	switch {
	case marks[","] && !marks["."]:
		return numerals{mark: ","}, nil
	case marks["."] && !marks[","]:
		return numerals{mark: "."}, nil
	}
	return numerals{mark: "."}, doubt
}

var errMissing = errors.New("is missing")

func (n numerals) read(number string) (money.Decimal, error) {
	if number == "" {
		return money.Decimal{}, errMissing
	}
	mark := n.mark
	if !n.forced {
		mark = cmp.Or(ownMark(number), n.mark, ".")
	}
	whole, fraction, hasFraction := strings.Cut(strings.Replace(number, "−", "-", 1), mark)
	if marked := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("'’"+otherMark(mark), r) {
			return '_'
		}
		return r
	}, whole); marked != whole {
		if !grouped.MatchString(marked) {
			return money.Decimal{}, fmt.Errorf("%q %w", number, money.ErrSyntax)
		}
		whole = strings.ReplaceAll(marked, "_", "")
	}
	if hasFraction {
		whole += "." + fraction
	}
	value, err := money.Parse(strings.TrimPrefix(whole, "+"))
	if err != nil {
		return value, fmt.Errorf("%.40q %w", number, err)
	}
	return value, nil
}

func (n numerals) whole(cell string) (int64, error) {
	value, err := n.read(cell)
	if err != nil {
		return 0, err
	}
	units, err := value.In(money.Currency{})
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number", cell)
	}
	return units.Minor, nil
}
