package findings

import (
	"cmp"
	"slices"
	"strings"
)

// entry is an item, and where it stood in the answer.
type entry struct {
	Item
	// head is its first line, and under the heading of its section.
	head, under line
	// formed says that it has a severity or a labelled quote of its own, or a numbered heading.
	formed bool
	// row is how it was written, if in a table.
	row string
	// after is how many pieces of unused text came before it.
	after int
}

// follows reports whether an entry is the next in another's list.
func (e entry) follows(previous entry) bool {
	return e.under == previous.under && e.head.rank == previous.head.rank && e.Whole == previous.Whole &&
		e.head.number >= previous.head.number && (e.head.number > 0) == (previous.head.number > 0)
}

// lists returns the bounds of each list or table.
func (r *reading) lists() (bounds [][2]int) {
	for i, e := range r.items {
		if i == 0 || !e.follows(r.items[i-1]) {
			bounds = append(bounds, [2]int{i, i})
		}
		bounds[len(bounds)-1][1]++
	}
	return bounds
}

// setAside moves some items to the unused text, each to its place.
func (r *reading) setAside(chosen map[int]bool) {
	items, unused, placed := r.items, r.unused, 0
	r.items, r.unused = nil, nil
	for i, e := range items {
		r.unused, placed = append(r.unused, unused[placed:e.after]...), e.after
		switch {
		case !chosen[i]:
			r.add(e, e.under)
		case e.row != "" && chosen[i-1] && items[i-1].row != "":
			r.unused[len(r.unused)-1] += "\n" + e.row
		default:
			r.unused = append(r.unused, strings.TrimSpace(cmp.Or(e.row, e.Text)))
		}
	}
	r.unused = append(r.unused, unused[placed:]...)
}

// dropFraming sets aside what introduces or follows the findings. No list of
// headings could name it all, but it lacks the form that its author gave to findings.
func (r *reading) dropFraming() {
	formed := slices.DeleteFunc(slices.Clone(r.items), func(e entry) bool { return !e.formed })
	if len(formed) == 0 || (len(formed) == 1 && !formed[0].head.fielded) {
		return
	}
	framing, begun := map[int]bool{}, 0
	for _, bounds := range r.lists() {
		list := r.items[bounds[0]:bounds[1]]
		mixed := slices.ContainsFunc(list, func(e entry) bool { return e.formed })
		asserts := assertsFaults(list)
		continues := list[0].head.number > formed[len(formed)-1].head.number
		for i, e := range list {
			switch {
			case e.formed:
				begun++
			case e.isPlaced() || (begun > 0 && begun < len(formed)):
			case mixed:
				framing[bounds[0]+i] = e.head.number == 0 && e.head.rank >= boldRank && senses(e.Title).has(personal|aside) && !isSentence(e.Title) && !e.standsAlone()
			case begun == 0:
				framing[bounds[0]+i] = !e.isPeerOf(formed[0]) && !e.standsAlone() && !e.namesOneFault() && (e.Whole || !namesFindings(e.under.content))
			default:
				framing[bounds[0]+i] = !asserts && !continues && !e.isPeerOf(formed[len(formed)-1]) && !e.standsAlone() && !namesFindings(e.under.content)
			}
		}
	}
	r.setAside(framing)
}

// assertsFaults reports a list after the findings that may hold more. Burying a finding is worse
// than inventing one, so one sentence keeps a whole list, as does a heading that names some subject.
func assertsFaults(list []entry) bool {
	heading := list[0].under
	if isAboutReview(heading.content) {
		return false
	}
	subject := heading.rank >= boldRank && !planHeading().MatchString(heading.content)
	return slices.ContainsFunc(list, func(e entry) bool {
		return e.head.inList() && (isSentence(e.Title) || (subject && !asksOrCommands(e.Title)))
	})
}

// isPlaced reports an entry under a topic, or with a severity. A plan's table has priorities too.
func (e entry) isPlaced() bool {
	return isTopic(e.under.content) || (e.Severity != "" && (e.row == "" || !isAboutReview(e.under.content)))
}

// isPeerOf reports an entry of the same style as a finding, where each is under a subject such as "Checkout".
func (e entry) isPeerOf(finding entry) bool {
	subject := func(heading line) bool { return heading.content != "" && !heading.isLabel() }
	return e.head.rank == finding.head.rank && e.under.rank == finding.under.rank && subject(e.under) && subject(finding.under)
}

// standsAlone reports a heading or prose that shows by its own words that it is a finding.
func (e entry) standsAlone() bool {
	s, lead := senses(e.Title), e.head.rank >= boldRank
	if s.has(overlooked | also | further) {
		return lead || e.Whole
	}
	return lead && !s.has(personal|aside) && (isSentence(e.Title) || len(e.Quotes) > 0 || (!isBrief(e.Title, 4) && !isAboutReview(e.Title)))
}

// namesOneFault reports a heading such as "The fundamental flaw".
func (e entry) namesOneFault() bool {
	s := senses(e.Title)
	return e.head.rank >= boldRank && s.has(fault) && !s.has(faults|aside|personal)
}

// namesFindings reports a heading over findings that are not picked from others.
func namesFindings(heading string) bool {
	s := senses(heading)
	return announcesMore(heading) || (s.has(fault|faults|rating) && !s.has(foremost|aside|personal))
}
