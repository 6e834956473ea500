package app

import (
	"os"
	"strings"
	"sync"

	"github.com/parley-chat/parley/internal/chatapi"
	"github.com/parley-chat/parley/orchestrator"
)

// takenKeys outlives an app, since one process may open the folder many times.
var takenKeys sync.Map

// takeKey moves a key out of the environment, which the browser would inherit.
func takeKey(variable string) string {
	if key, set := os.LookupEnv(variable); set {
		takenKeys.Store(variable, strings.TrimSpace(key))
		_ = os.Unsetenv(variable) // Fails only for a name that LookupEnv would not find.
	}
	stored, _ := takenKeys.Load(variable)
	key, _ := stored.(string)
	return key
}

func apiSites(endpoints []chatapi.Endpoint) []orchestrator.Site {
	var sites []orchestrator.Site
	for _, endpoint := range endpoints {
		sites = append(sites, chatapi.Site(endpoint, takeKey(endpoint.KeyEnv)))
	}
	return sites
}
