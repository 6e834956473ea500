package monitor

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

const currencies = `\p{Sc}|元|円|원|zł|Kč|(?i:\b(?:USD|EUR|GBP|CNY|RMB|JPY|CHF|CAD|AUD|INR|SEK|NOK|DKK|PLN|BRL|kr|Rs|Rp)\b\.?)`

var (
	// A space or an apostrophe joins only groups of three, so that "2 for 5" stays two numbers.
	numberPattern  = regexp.MustCompile(`\d{1,3}(?:[ '’]\d{3}\b)+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\B\.\d+`)
	currencyBefore = regexp.MustCompile(`(?:` + currencies + `) ?-?$`)
	currencyAfter  = regexp.MustCompile(`^(?:,-+)? ?[万亿]?(?:` + currencies + `)`)
	minusBefore    = regexp.MustCompile(`(?:^|[\s(:])(?:-\p{Sc}?|\p{Sc}-)$`)
	// Prices in these seldom have three decimals, and often a point between the thousands.
	pointGroups = regexp.MustCompile(`€|₺|₫|R\$|zł|Kč|(?i:\b(?:EUR|kr|Rp|BRL|DKK|SEK|NOK)\b)`)
	scaleAfter  = regexp.MustCompile(`^(?: ?[万亿]|[kKM]\b)`)
	plainSigns  = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "−", "-")

	scales = map[string]float64{"k": 1e3, "K": 1e3, "万": 1e4, "M": 1e6, "亿": 1e8}
	// decimalComma lists languages that write 1.299,00.
	decimalComma = strings.Fields("bg ca cs da de el es et fi fr hr hu id it lt lv nb nl no pl pt ro ru sk sl sr sv tr uk vi")
)

// Number reads the first price in a text or, with no currency in it, the first
// number. The page's language, which may be empty, settles what 1.299 means.
func Number(text, language string) (value float64, found bool) {
	text = plainSigns.Replace(width.Fold.String(text))
	places := numberPattern.FindAllStringIndex(text, 50)
	if len(places) == 0 {
		return 0, false
	}
	place := places[max(0, slices.IndexFunc(places, func(p []int) bool {
		// In "2 $5.00" the sign belongs to the second number.
		after := currencyAfter.FindString(text[p[1]:])
		ownsSign := after != "" && strings.IndexAny(text[p[1]+len(after):], "0123456789") != 0
		return ownsSign || currencyBefore.MatchString(text[:p[0]])
	}))]
	base, _, _ := strings.Cut(strings.ToLower(language), "-")
	commaLanguage := slices.Contains(decimalComma, base)
	value, err := strconv.ParseFloat(plainDigits(text[place[0]:place[1]], commaLanguage || pointGroups.MatchString(text), commaLanguage), 64)
	if scale := scaleAfter.FindString(text[place[1]:]); scale != "" {
		value *= scales[strings.TrimSpace(scale)]
	}
	if minusBefore.MatchString(text[:place[0]]) {
		value = -value
	}
	return value, err == nil
}

// plainDigits drops the marks between thousands, and makes the decimal mark a point.
func plainDigits(written string, pointGroups, commaDecimals bool) string {
	last := strings.LastIndexAny(written, ".,")
	digits := strings.NewReplacer(".", "", ",", "", " ", "", "'", "", "’", "").Replace
	if last < 0 {
		return digits(written)
	}
	whole, mark, rest := written[:last], written[last:last+1], written[last+1:]
	couldGroup := len(rest) == 3 && len(whole) <= 3 && strings.Trim(whole, "0") != "" && digits(whole) == whole
	if strings.Contains(whole, mark) || (couldGroup && ((mark == "." && pointGroups) || (mark == "," && !commaDecimals))) {
		return digits(written)
	}
	return digits(whole) + "." + rest
}
