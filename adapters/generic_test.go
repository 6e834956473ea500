package adapters

import "testing"

// checkUnknownPages reads pages that no profile knows, in the Chrome of the test that calls it.
func checkUnknownPages(t *testing.T, viewer viewer) {
	const (
		asked  = "(Parley ref pabcdefghi) Why?"
		prompt = `<div><div class="text">` + asked + `</div></div>`
		small  = ` style="font-size:12px;color:#888"`
	)
	p, err := buildProfile("team", addedProfile{Format: profileFormat, Title: "Team", NewChat: viewer.url}.source())
	if err != nil {
		t.Fatal(err)
	}
	s := viewer.driver.newSite(p)
	for _, page := range []struct{ name, html, want string }{
		{"a reversed list", `<div style="display:flex;flex-direction:column-reverse"><div><p>New</p></div>` + prompt + `<div><p>Old</p></div></div>`, "New"},
		{"the prompt's own time", prompt + `<div` + small + `>3:54 PM</div>`, ""},
		{"a typing mark in Finnish", prompt + `<div>Mietitään…</div>`, ""},
		{"a number under a name", prompt + `<div><div>Assistant</div><div class="text">42</div></div>`, "42"},
		{"a word above small print", prompt + `<div>Paris</div><p` + small + `>Tekoäly voi tehdä virheitä.</p>`, "Paris"},
		{"a word beside an avatar", prompt + `<div style="display:flex"><div>AI</div><div>Paris</div></div>`, "Paris"},
		{"divs for paragraphs", prompt + `<div><div>Sure!</div><ul><li>Pears</li></ul><div>More?</div></div>`, "Sure!\n\n- Pears\n\nMore?"},
	} {
		viewer.show(s, page.html, []anchor{anchorOf("pabcdefghi", asked)}, func(_ int, x *exchange, v view) {
			if v.Turn == nil || x.draft.text != page.want {
				t.Errorf("%s is read as %q (prompt found: %t), want %q", page.name, x.draft.text, v.Turn != nil, page.want)
			}
		})
	}
}
