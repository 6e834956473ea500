package reader

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const story, headline = `<meta property=og:type content=article>`, "<h1>Tides</h1>"

var (
	busySite = "<nav>" + strings.Repeat("<a href=/s>Another section</a>", 30) + "</nav>"
	jobPage  = `<script type=application/ld+json>{"@type": "JobPosting"}</script>` + busySite + headline +
		"<div class=job-meta><p>ONE<p>Leeds</div><div>" + prose("") + prose("TWO") + "</div>"
)

func prose(word string) string {
	return "<p>" + strings.Repeat("The tide comes in twice a day, and a little later each time. ", 7) + word + "</p>"
}

// numbered repeats a piece of a page, with each # as its number.
func numbered(count int, piece string) (page string) {
	for i := range count {
		page += strings.ReplaceAll(piece, "#", fmt.Sprint(i+1))
	}
	return page
}

// layoutCase is a page, and the words in capitals that must be left of it.
type layoutCase struct{ html, want string }

func capitals(text string) string {
	return strings.Join(regexp.MustCompile(`[A-Z]{2,}`).FindAllString(text, -1), " ")
}

func wantKept(t *testing.T, cases map[string]layoutCase) {
	t.Helper()
	for name, c := range cases {
		for _, format := range []Format{Markdown, Text} {
			if got := capitals(read("<title>Tides | News</title>"+c.html, Options{Format: format, MaxChars: Uncut}).Content); got != c.want {
				t.Errorf("%s as %s kept %q, want %q", name, format, got, c.want)
			}
		}
	}
}

func TestNotesAreKeptAndSideBarsAreNot(t *testing.T) {
	around := func(middle string) string { return headline + prose("") + middle + prose("") }
	wantKept(t, map[string]layoutCase{
		"an aside in a manual": {"<main><div>" + around("<aside>ONE</aside><aside class=newsletter>NO</aside>") + "</div><aside>NO</aside></main>", "ONE"},
		"notes in a story": {story + "<article>" + around(`<aside class="aside aside--caution">ONE</aside><aside>Warning: TWO</aside><aside>NO</aside>`+
			`<div class="banner deprecated">THREE</div><div role=note><a href=/a>FOUR is another page</a></div><div class=newsletter-note>NO</div>`), "ONE TWO THREE FOUR"},
		"footnotes after a story": {story + "<article><div>" + around("") + "</div><footer class=footnotes><ol>" +
			numbered(3, "<li><a href=/#>ONE of the sources used</a>") + "</ol></footer><footer>NO</footer>", "ONE ONE ONE"},
	})
}

func TestListsThatAreThePointOfAStory(t *testing.T) {
	const sentence = "<p>This kettle boils a litre of water in three minutes, and it is quiet while it does so.</p>"
	const linkedItems = "<li><input type=checkbox>2 cups <a href=/a>TWO sorts of flour</a><li>3 <a href=/b>large brown eggs</a>"
	opening := story + "<article>" + headline + prose("") + prose("")
	wantKept(t, map[string]layoutCase{
		"a recipe": {opening + "<div><div class=recipe-meta>ONE</div><h3>Ingredients</h3><ul>" + linkedItems +
			"</ul><ol><li><div>THREE</div></ol></div><div class=related>NO</div><div id=comments>NO</div></article><div>NO</div>", "ONE TWO THREE"},
		"a list under a heading": {opening + "<div><h2>ONE</h2><ul>" + numbered(3, "<li><a href=/#>TWO tide mill house</a>, Kent") + "</ul></div>", "ONE TWO TWO TWO"},
		"related links":          {opening + "<div><h2>NO</h2><ul>" + numbered(2, "<li><a href=/#>NO boats left the harbour on Monday</a> by Ann") + "</ul></div>", ""},
		"an archive":             {opening + "<div><h2>NO</h2><ul>" + numbered(3, "<li><a href=/#>May</a> (3)") + "</ul></div>", ""},
		"linked headings":        {opening + numbered(2, "<div class=pick><h2><a href=/#>ONE of the best kettles for tea</a></h2>"+prose("")+"</div>"), "ONE ONE"},
		"numbered cards": {story + "<article>" + headline + prose("") + "<div>" +
			numbered(4, "<div><h2><a href=/#>#. ONE of the best kettles for tea</a></h2>"+sentence+sentence+"</div>") + "</div>", "ONE ONE ONE ONE"},
		"teasers": {opening + "<div>" + numbered(4, "<div><h2><a href=/#>#. NO boats left the harbour</a></h2>"+sentence+"</div>") + "</div>", ""},
	})
}

func TestThreadsAreKeptAndCommentsOnAStoryAreNot(t *testing.T) {
	post := func(name, text string) string {
		return "<div class=post><div><a href=/members/1>" + name + "</a></div><div class=text>" + text + "</div></div>"
	}
	question := story + headline + "<div class=question>" + prose("ONE")
	wantKept(t, map[string]layoutCase{
		"a forum":    {story + headline + post("ONE", prose("")+prose("")) + post("TWO", "THREE"), "ONE TWO THREE"},
		"a question": {question + "<div class=comments>TWO</div></div><div class=answer><p>THREE</div>", "ONE TWO THREE"},
		"a story":    {story + headline + "<div class=text>" + prose("ONE") + "</div><div id=comments>" + post("NO", prose("")) + post("NO", prose("")), "ONE"},
		"a column":   {question + "</div><div class=answer>" + prose("TWO") + "</div><div id=comments>" + prose("NO"), "ONE TWO"},
	})
}

func TestTheShortLinesOfOtherPages(t *testing.T) {
	wantKept(t, map[string]layoutCase{
		"a job":           {jobPage, "ONE TWO"},
		"facts by a text": {story + headline + "<div>" + prose("") + prose("") + "</div><dl><dt>ONE<dd>1<dt>TWO<dd>2</dl>", "ONE TWO"},
		"a policy": {"<main>" + headline + numbered(2, "<section id=part#><h2>Part</h2>"+prose("")+"</section>") +
			"<section id=sharing><h2>Who sees it</h2><p>ONE</section><section id=comments><h2>Leave one</h2><p>NO</section>", "ONE"},
		"a reference": {busySite + "<div>" + headline + prose("") + prose("") + "<pre>a</pre><dl><dt id=tab.cookies>ONE<dd><div class=comment>TWO</div></dl></div>", "ONE TWO"},
		"questions":   {"<main>" + headline + prose("") + "<div><a href=#a>ONE</a></div><div><a href=/next>NO</a></div><div><a href=/t><code>TWO</code></a></div>" + prose(""), "ONE TWO"},
		"a product": {"<main>" + headline + "<div class=promo>ONE</div>" + prose("") + prose("") +
			"<div class=review><div class=comment>TWO</div></div><div class=promo>NO</div>", "ONE TWO"},
	})
}
