package browser

// Lender is embedded by a Browser's owner, to share it within this module without exporting it.
type Lender struct{ browser *Browser }

// Lend returns the Lender of b.
func Lend(b *Browser) Lender { return Lender{browser: b} }

func (l Lender) lent() *Browser { return l.browser }

// Borrow returns the Browser of something that embeds a Lender. The owner closes it.
func Borrow(owner interface{ lent() *Browser }) *Browser { return owner.lent() }
