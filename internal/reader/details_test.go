package reader

import "testing"

func TestAPageBehindADialogIsStillRead(t *testing.T) {
	const dialog = `<div><div role=dialog>Agree?</div></div>`
	for _, c := range []struct{ html, want string }{
		{`<div aria-hidden=true><p>Orders<i aria-hidden=true>x</i></div><div aria-hidden=true><p>Totals</div>` + dialog, "Orders Totals Agree?"},
		{`<div inert aria-hidden=true><p>Orders</div><dialog open>Agree?</dialog>`, "Orders Agree?"},
		{`<div aria-hidden=true><h1>Orders</h1><p>Totals</div><div>Agree?</div>`, "Orders Totals Agree?"},
		{`<p>Orders</p><div aria-hidden=true style=opacity:0>no</div><div role=dialog aria-hidden=true>no</div>` + dialog, "Orders Agree?"},
		{`<p>Orders</p><div aria-hidden=true>no</div><div aria-hidden=true>` + dialog + `</div>`, "Orders"},
	} {
		for _, options := range []Options{{Format: Text}, {Format: Text, Whole: true}, {Format: Text, Selector: "body"}} {
			if got := squeeze(read(c.html, options).Content); got != c.want {
				t.Errorf("%s with %+v is %q, want %q", c.html, options, got, c.want)
			}
		}
	}
}

func TestNumbersKeepTheirValue(t *testing.T) {
	const spoken = `<span style="position:absolute;left:-9999px">`
	wantMarkup(t, []markupCase{
		{`$11<sup>99</sup>, <sup>£</sup><b>1,200</b><small>50</small>, 1.299<sup>00</sup> €`, "$11.99, ^£**1,200.50**, 1.299,00 €", "$11.99, £1,200.50, 1.299,00 €"},
		{`<span>$</span><span>19</span><span class=price-fraction>95</span> $4.<sup>25</sup>`, "$19.95 $4.25", "$19.95 $4.25"},
		{`10<sup>12</sup> in 1<sup>1</sup>/<sub>2</sub> on the 4<sup>th</sup>`, "10^12 in 1 1/2 on the 4^th", "10^12 in 1 1/2 on the 4th"},
		{`$50<sup><a href=#n>12</a></sup>`, "$50^12", "$50^12"},
		{`<del>120</del>89 <s>old</s>`, "~~120~~89 ~~old~~", "~~120~~89 old"},
		{`<style>.was{text-decoration:red line-through}</style><span class=was>$120</span> $89`, "~~$120~~ $89", "~~$120~~ $89"},
		{spoken + `$19.99</span><span aria-hidden=true>$<span>19</span><span>99</span></span>`, "$19.99", "$19.99"},
		{`<span aria-hidden=true>4.5/5</span>` + spoken + `Unseen words</span>`, "4.5/5", "4.5/5"},
	})
}

func TestOrnamentsAreLeftOut(t *testing.T) {
	wantMarkup(t, []markupCase{
		{"<table><tr><td><pre>9\n10</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```", "a\nb"},
		{"<pre class=line-numbers><span class=ln>1</span>a = <span class=num>1</span>\n<span class=linenos> 2 </span>b</pre>", "```\na = 1\nb\n```", "a = 1\nb"},
		{"<table><tr><td>404<td><pre>a</pre></table>", "404\n\n```\na\n```", "404\n\na"},
		{`<h2>C#<a href=#c>¶</a></h2><h3><a href="/p#d">#</a> D</h3><p><a href=#e>§</a> 5`, "## C#\n\n### D\n\n§ 5", "C#\n\nD\n\n§ 5"},
	})
}

func TestIconsInATableAreNamed(t *testing.T) {
	var cases []markupCase
	for _, icon := range []string{
		`<svg aria-label=Yes></svg>`, `<svg><title>Yes</title></svg>`, `<i title=Yes></i>`, `<i aria-hidden=true title=Yes></i>`,
		`<img alt=Yes src="data:,">`, `<svg aria-hidden=true></svg><span style="position:absolute;clip:rect(0,0,0,0)">Yes</span>`,
	} {
		cases = append(cases, markupCase{"<table><tr><th>Plan<tr><td>" + icon, "| Plan |\n| --- |\n| Yes |", "Plan\nYes"})
	}
	wantMarkup(t, cases)
}

func TestASelectorGetsTheOrnamentThatItNames(t *testing.T) {
	if got := read(`<p>$11<sup>99</sup><pre><span class=ln>7</span>a</pre>`, Options{Selector: "sup, .ln", Format: Text}).Content; squeeze(got) != "99 7" {
		t.Errorf("got %q", got)
	}
}
