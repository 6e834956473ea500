package pilot

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"
)

// request is something that a page is about to send.
type request struct {
	method string
	url    *url.URL
	body   []byte
	// partial says that Chrome did not show all of the body, as with a file.
	partial bool
	// document loads a page, into the tab itself if top is set.
	document, top bool
	form          bool
	// scripted is a fetch or an XHR.
	scripted, beacon, image bool
}

func (r request) reads() bool { return r.method == "GET" || r.method == "HEAD" }

func (r request) endpoint() string { return r.url.Host + r.url.Path }

func (r request) identity() string { return r.method + " " + r.url.String() + " " + string(r.body) }

var numbers = regexp.MustCompile(`[\d.]+`)

func withoutNumbers(text string) string { return numbers.ReplaceAllString(text, "0") }

// pattern is the same for requests that differ only in a time or a count.
func (r request) pattern() string {
	return r.method + " " + r.endpoint() + withoutNumbers(r.url.RawQuery+" "+string(r.body))
}

// habit is the same for one page's request and the next page's.
func (r request) habit() string {
	return r.method + " " + r.url.Host + withoutNumbers(r.url.Path)
}

// hostOf is what counts as one place: www makes no difference, and a port does.
func hostOf(address *url.URL) string {
	host := strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(address.Hostname()), "."), "www.")
	if port := address.Port(); port != "" && port != "80" && port != "443" {
		return net.JoinHostPort(host, port)
	}
	return host
}

// siteOf is the registered domain of a host, or the host if it has none.
func siteOf(host string) string {
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && !strings.Contains(host, ":") && net.ParseIP(host) == nil {
		return site
	}
	return host
}

func isWeb(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

// fields are the values in the query and the body.
func (r request) fields() []Field {
	fields := append(queryFields(r.url.RawQuery), bodyFields(r.body)...)
	if r.partial {
		fields = append(fields, Field{Name: "(also)", Value: "a file or a stream, which cannot be shown"})
	}
	return fields
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return strings.ToValidUTF8(plain, "\ufffd")
	}
	return text
}

func queryFields(query string) (fields []Field) {
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			fields = append(fields, Field{Name: unescaped(name), Value: unescaped(value)})
		}
	}
	return fields
}

var formEncoded = regexp.MustCompile(`^[^\s=&]+=\S*$`)

// bodyFields goes by the look of the body, because its headers stay in the browser.
func bodyFields(body []byte) []Field {
	switch {
	case len(body) == 0:
		return nil
	case json.Valid(body):
		var value any
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // It is valid.
		return jsonFields("", value)
	case bytes.HasPrefix(body, []byte("--")):
		if fields := multipartFields(body); len(fields) > 0 {
			return fields
		}
	case formEncoded.Match(body):
		return queryFields(string(body))
	}
	if !utf8.Valid(body) {
		return []Field{{Name: "body", Value: "(" + counted(len(body), "byte") + ")"}}
	}
	return []Field{{Name: "body", Value: string(body)}}
}

func jsonFields(path string, value any) (fields []Field) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields = append(fields, jsonFields(path+"."+key, value[key])...)
		}
	case []any:
		for i, item := range value {
			fields = append(fields, jsonFields(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	case nil:
		return jsonFields(path, "null")
	default:
		if path == "" {
			path = "body"
		}
		return []Field{{Name: strings.TrimPrefix(path, "."), Value: fmt.Sprint(value)}}
	}
	return fields
}

func multipartFields(body []byte) (fields []Field) {
	boundary, _, _ := bytes.Cut(body[2:], []byte("\r\n"))
	parts := multipart.NewReader(bytes.NewReader(body), string(boundary))
	for {
		part, err := parts.NextPart()
		if err != nil {
			return fields
		}
		value, _ := io.ReadAll(part) // What can be read is shown.
		if name := part.FileName(); name != "" {
			value = []byte("the file " + name)
		}
		fields = append(fields, Field{Name: part.FormName(), Value: strings.ToValidUTF8(string(value), "\ufffd")})
	}
}
