package monitor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestNumbersAsShopsWriteThem(t *testing.T) {
	for text, want := range map[string]float64{
		"$1,299.00": 1299, "1.299,00 €": 1299, "1\u202f299,50\u00a0€": 1299.5, "CHF 1'299.95": 1299.95, "￥１，２９９": 1299, "₹1,29,999": 129999,
		"1.299 €": 1299, "$3.459": 3.459, "0,125": 0.125, "12,5": 12.5, "1,299": 1299, "1.234.567": 1234567, "1.299,- kr": 1299, "$.99": 0.99,
		"iPhone 17, 256 GB: £899.": 899, "Pack of 2 $5.00": 5, "2 for 5 元": 5, "1.2万元": 12000, "3.4k stars": 3400, "5 kg": 5,
		"−3.5 °C": -3.5, "-$20": -20, "Lamp - $20": 20, "Rs. 499": 499, "A-7": 7, "1299.000": 1299, "de|1.299": 1299, "de|1,799 €": 1.799,
	} {
		language, rest, given := strings.Cut(text, "|")
		if !given {
			language, rest = "", text
		}
		if got, found := Number(rest, language); !found || got != want {
			t.Errorf("%q is %v (%v), want %v", text, got, found, want)
		}
	}
	if value, found := Number("Sold out", ""); found {
		t.Errorf("found %v", value)
	}
}

func TestWhatIsPosted(t *testing.T) {
	for _, c := range []struct {
		spec     Spec
		readings string
		// A reading's mark is ! if it posts.
		want string
	}{
		{Spec{Below: new(100.0)}, "120 100 99 98 101 90", "..!..!"},
		{Spec{Below: new(100.0)}, "80 80", "!."},
		{Spec{Above: new(0.0)}, "-1 1 2", ".!."},
		{Spec{Change: new(0.1)}, "0.2 0.3 0.35 0.4 0.1", ".!..!"},
		{Spec{Below: new(100.0)}, "90 login login login 90 login", "!!...!"},
		{Spec{Change: new(5.0)}, "10 down none down down login 20", "...!.!!"},
	} {
		m, got := Monitor{Spec: c.spec}, ""
		for _, text := range strings.Fields(c.readings) {
			var alert string
			m, alert = m.after(time.Time{}, Reading{Text: text}, map[string]error{"login": ErrSignedOut, "down": errors.New("offline")}[text])
			got += map[bool]string{true: "!", false: "."}[alert != ""]
		}
		if got != c.want {
			t.Errorf("%s, reading %s: got %s, want %s", c.spec.Rule(), c.readings, got, c.want)
		}
	}
}

func TestBadSpecsSayWhatIsWrong(t *testing.T) {
	for want, spec := range map[string]Spec{
		"label":           {Below: new(1.0)},
		"needs a number":  {Label: "Price"},
		"more than 0":     {Label: "Price", Change: new(0.0)},
		"not an interval": {Label: "Price", Below: new(1.0), Every: "often"},
		"at most once":    {Label: "Price", Below: new(1.0), Every: "1s"},
	} {
		if _, err := spec.Checked(time.Minute); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheScheduleSurvivesARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		prices, start := []string{"$120", "$95", "$94", "$93"}, time.Now()
		var posts []string
		var checks []time.Duration
		options := Options{
			File: filepath.Join(t.TempDir(), "monitors.json"),
			Read: func(context.Context, Spec) (Reading, error) {
				checks = append(checks, time.Since(start))
				return Reading{Text: prices[len(checks)-1]}, nil
			},
			Post: func(_ context.Context, room, text string) error { posts = append(posts, room+" "+text); return nil },
		}
		runFor := func(d time.Duration) {
			ctx, cancel := context.WithTimeout(t.Context(), d)
			defer cancel()
			Open(options).Run(ctx)
		}
		if _, err := Open(options).Add("r1", Spec{Name: "Lamp", URL: "http://shop.test/", Every: "1h", Below: new(100.0)}); err != nil {
			t.Fatal(err)
		}
		runFor(90 * time.Minute)
		runFor(40 * time.Minute)
		time.Sleep(470 * time.Minute)
		runFor(time.Minute)
		if err := Open(options).Remove("r1"); err != nil {
			t.Fatal(err)
		}
		runFor(5 * time.Hour)
		if diff := cmp.Diff([]time.Duration{0, time.Hour, 2 * time.Hour, 10 * time.Hour}, checks); diff != "" {
			t.Error(diff)
		}
		if diff := cmp.Diff([]string{"r1 Monitor: Lamp is 95, below 100. http://shop.test/"}, posts); diff != "" {
			t.Error(diff)
		}
	})
}

func TestADamagedFileIsNotOverwritten(t *testing.T) {
	file := filepath.Join(t.TempDir(), "monitors.json")
	if err := os.WriteFile(file, []byte("[{"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Open(Options{File: file}).Add("r1", Spec{})
	if kept, _ := os.ReadFile(file); err == nil || !strings.Contains(err.Error(), file) || string(kept) != "[{" {
		t.Errorf("got %v, and the file holds %s", err, kept)
	}
}

func TestTheValueIsFoundByItsLabel(t *testing.T) {
	const page = "[Price guide](/guide/7)\n\n# Desk lamp\n\nShips in 3 days, with 2 bulbs\n\n~~$120.00~~ **$1,099.50**\n\nIn stock\n\n14\n\n| Price | Size |\n\n1. Member price: 89 €\n\n库存：**２３** 件"
	for label, want := range map[string]float64{"desk LAMP": 1099.5, "In stock:": 14, "Price": 89, "库存": 23} {
		text, err := Locate(page, label)
		if got, _ := Number(text, ""); got != want {
			t.Errorf("after %q: %q, %v; want %v", label, text, err, want)
		}
	}
	if text, err := Locate(page, "Weight"); err == nil {
		t.Errorf("found %q", text)
	}
}

func TestANumberThatIsNotTheLabelsIsNotTaken(t *testing.T) {
	for page, want := range map[string]string{
		"Price match guarantee for 30 days\n\nPrice: ~~$120~~ $89.99":                  "$89.99",
		"Sort by price: low to high\n\n- Price (2 items): 45":                          "45",
		"Price\n\nBlog\n\n7 tips\n\nThe price is now 12":                               " is now 12",
		"| Name | Price | Size |\n| --- | --- | --- |\n| A4 | 0.125 | 3 |\n\nOwed: $7": "0.125",
		"| Price | 15 |\n| --- | --- |\n| Size 2 | 3 |":                                " | 15 |",
		"Price:\n\n$8":                         "$8",
		"Price: sold out\n\nDelivery: $3":      `the page gives "Price" as "sold out", which is no number`,
		"Price\n\nSold out\n\nShips in 3 days": `no number follows "Price" on the page`,
		"Price match guarantee for 30 days":    `no number follows "Price" on the page`,
	} {
		got, err := Locate(page, "Price")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", page, got, want)
		}
	}
}
