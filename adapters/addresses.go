package adapters

// Addresses returns where each site's chats are, added sites included.
func (d *Driver) Addresses() (addresses []string) {
	for _, s := range d.allSites() {
		addresses = append(addresses, s.profile.NewChat)
	}
	return addresses
}
