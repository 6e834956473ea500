package store

import (
	"database/sql"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	o "github.com/parley-chat/parley/orchestrator"
)

func found(t *testing.T, s *Store, query string) string {
	t.Helper()
	var hits []string
	for _, match := range must(s.Search(t.Context(), query, 10)) {
		hits = append(hits, match.MessageID+":"+match.Text)
	}
	return strings.Join(hits, " ")
}

func TestSearchFindsWordsInAnyScriptAndTakesNoSyntax(t *testing.T) {
	s := openAt(t, filepath.Join(t.TempDir(), "parley.db"))
	must(0, s.Save(t.Context(), o.Batch{Rooms: []o.Room{{ID: "r"}}, Messages: []o.Message{
		{ID: "zh", RoomID: "r", Seq: 1, Text: "支付系统的设计，计划用Redis缓存。"},
		{ID: "en", RoomID: "r", Seq: 2, Text: "Payments are NOT retried near the Café; see retry_count or v10.5 in redis."},
		{ID: "file", RoomID: "r", Seq: 3, Files: []o.File{{Name: "notes.md", Text: "データベース 데이터베이스를 ΟΔΟΣ"}}},
	}}))
	for query, want := range map[string]string{
		"设计": "zh:设计", "支付系统": "zh:支付系统", "统": "zh:统", "存": "zh:存", "缓存 支付": "zh:缓存", "用redis缓存": "zh:Redis", "设计，计划": "zh:设计",
		"设计划": "", "计设": "", "系设": "",
		"ＲＥＤＩＳ": "en:redis zh:Redis", "pay": "en:Payments", "pa": "", "cafe": "en:Café", "cafe\u0301": "en:Café", "the retried": "en:retried",
		"retry_count": "en:retry_count", "count_retry": "", "v10.5": "en:v10.5", "redis missing": "",
		"ベース": "file:ベース", "데이터": "file:데이터", "οδος": "file:ΟΔΟΣ", "notes.md": "file:notes.md",
		"NOT redis": "en:redis", "cafe OR 设计": "", `"cafe`: "en:Café", "NEAR(the cafe)": "en:near the", "terms:cafe": "", "-cafe^ {*}": "en:Café",
		`" * ( ' \`: "", "\x00\xff": "", "⑴ ½ ﷺ ͺ": "",
	} {
		if got := found(t, s, query); got != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}

func TestSearchFollowsAReplyThroughARetry(t *testing.T) {
	s := openAt(t, filepath.Join(t.TempDir(), "parley.db"))
	for _, c := range []struct {
		status     o.Status
		text, want string
	}{{o.Complete, "apple", "m:apple"}, {o.Streaming, "pe", ""}, {o.Partial, "pear", "m:pear"}} {
		must(0, s.Save(t.Context(), o.Batch{Rooms: []o.Room{{ID: "r"}}, Messages: []o.Message{{ID: "m", RoomID: "r", Status: c.status, Text: c.text}}}))
		if got := found(t, s, "apple") + found(t, s, "pear"); got != c.want {
			t.Errorf("once it is %s, found %q", c.status, got)
		}
	}
}

func TestAnExcerptIsOneShortLine(t *testing.T) {
	before, match, after := excerpt(strings.Repeat("𠮷", 500)+"\n\nneedle\n"+strings.Repeat("字", 500), phrasesOf("needle"))
	if before != "…"+strings.Repeat("𠮷", charsBefore-2)+" " || match != "needle" || after != " "+strings.Repeat("字", charsAfter-1)+"…" {
		t.Errorf("got %q, %q, %q", before, match, after)
	}
}

func TestMessagesFromBeforeSearchAreFound(t *testing.T) {
	path := filepath.Join(t.TempDir(), "parley.db")
	old := must(sql.Open("sqlite", path))
	must(must(goose.NewProvider(goose.DialectSQLite3, old, must(fs.Sub(migrations, "migrations")))).UpTo(t.Context(), 2))
	must(old.ExecContext(t.Context(), `INSERT INTO rooms VALUES ('r', '{}', '{}');
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 201)
		INSERT INTO messages SELECT i, i, 'r', i, i, 0, '{}', json_object('id', 'm' || i), '设计' || i FROM n`))
	must(0, old.Close())
	if s := openAt(t, path); found(t, s, "设计 1") != "m1:设计" || found(t, s, "201") != "m201:201" {
		t.Errorf("found %q", found(t, s, "设计"))
	}
}
