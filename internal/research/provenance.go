package research

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/parley-chat/parley/orchestrator"
)

// The most that an address may spell out and still only name a page.
const maxNameWords, maxNameBytes = 12, 100

// maxNovelWords is how far it may differ from a site's other addresses, once a page may have had a say.
const maxNovelWords = 2

var (
	word      = regexp.MustCompile(`[\pL\pN]+`)
	plainWord = regexp.MustCompile(`^(\p{Lu}?\p{Ll}{1,19}\d{0,2}|\p{Lu}{1,5}|\p{Lo}{1,12}|\d{1,4})$`)
	plainPath = regexp.MustCompile(`^[\pL\pN/._()-]*$`)
)

// provenance knows where addresses came from. A page that steers the member
// could have it put what it knows into an address, so one that it composes may need the user's word.
type provenance struct {
	// offered holds the key of each address from the user or a search, and domains their domains.
	offered, domains map[string]bool
	// linked holds the key of each address on a page.
	linked map[string]bool
	// trusted are the user's trusted domains, which are never new.
	trusted Domains
	// hostWords holds the words of all those addresses, by host.
	hostWords map[string]map[string]bool
	// seen is all that the member could give away, in lower case.
	seen strings.Builder
	// steered says that it has read something that the user did not write.
	steered bool
}

func newProvenance(request orchestrator.Request, trusted Domains) *provenance {
	p := &provenance{
		offered: map[string]bool{}, domains: map[string]bool{}, linked: map[string]bool{}, trusted: trusted, hostWords: map[string]map[string]bool{},
	}
	p.steered = request.Continues || len(request.Uploads) > 0 || strings.Contains(request.Prompt, "BEGIN ")
	for _, turn := range request.History {
		p.seen.WriteString(strings.ToLower(turn.Prompt + "\n" + turn.Reply + "\n"))
	}
	p.seen.WriteString(strings.ToLower(request.Prompt))
	return p
}

func (p *provenance) fromUser(text string) {
	p.seen.WriteString("\n" + strings.ToLower(text))
	for _, address := range addressesIn(text) {
		p.offer(address, withoutProse(address))
	}
	for _, bare := range bareAddress.FindAllString(text, -1) {
		p.offer("https://" + trimAddress(bare))
	}
}

func (p *provenance) saw(material string) {
	p.steered = true
	p.seen.WriteString("\n" + strings.ToLower(material))
	p.link(addressesIn(material)...)
}

func (p *provenance) offer(addresses ...string) {
	p.link(addresses...)
	for _, address := range addresses {
		if u, err := url.Parse(address); err == nil {
			p.offered[key(address)], p.domains[siteOf(u)] = true, true
		}
	}
}

func (p *provenance) link(addresses ...string) {
	for _, address := range addresses {
		u, err := url.Parse(address)
		if err != nil {
			continue
		}
		host := hostKey(u)
		if p.linked[key(address)] = true; p.hostWords[host] == nil {
			p.hostWords[host] = map[string]bool{}
		}
		for _, w := range word.FindAllString(u.Path, -1) {
			p.hostWords[host][strings.ToLower(w)] = true
		}
	}
}

// mayFetch reports whether an address needs no confirmation: it was offered or, on
// a domain that no page can have chosen, it is a page's own link or carries no data.
func (p *provenance) mayFetch(address string) bool {
	u, err := url.Parse(address)
	if err != nil || p.offered[key(address)] {
		return err == nil
	}
	if p.steered && !p.domains[siteOf(u)] && !p.trusted.cover(address) {
		return false
	}
	if p.linked[key(address)] {
		return true
	}
	words := word.FindAllString(u.Path, -1)
	if u.RawQuery != "" || len(words) > maxNameWords || len(u.Host)+len(u.Path) > maxNameBytes || !plainPath.MatchString(u.Path) ||
		slices.ContainsFunc(words, func(w string) bool { return !plainWord.MatchString(w) }) {
		return false
	}
	if !p.steered {
		return true
	}
	usual, knownHost := p.hostWords[hostKey(u)]
	novel := slices.DeleteFunc(word.FindAllString(strings.ToLower(u.Path), -1), func(w string) bool { return usual[w] })
	spelled := append(slices.Clone(novel), strings.Join(novel, ""))
	return knownHost && len(novel) <= maxNovelWords && !slices.ContainsFunc(spelled, func(w string) bool { return len(w) > 2 && strings.Contains(p.seen.String(), w) })
}
