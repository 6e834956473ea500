package browser

import (
	"strings"
	"testing"
)

func TestEveryPlatformLooksForAllFourBrowsers(t *testing.T) {
	for _, goos := range []string{"linux", "darwin", "windows"} {
		places := strings.ToLower(strings.Join(candidates(goos, func(name string) string { return "$" + name }), "\n"))
		for _, name := range []string{"google", "chromium", "edge", "brave"} {
			if !strings.Contains(places, name) {
				t.Errorf("%s does not look for %s", goos, name)
			}
		}
	}
}

func TestNoBrowserSaysWhatToDo(t *testing.T) {
	if _, err := Find("/no/such/chrome"); err == nil || !strings.Contains(err.Error(), "/no/such/chrome") || !strings.Contains(err.Error(), "--chrome") {
		t.Errorf("got %v", err)
	}
}
