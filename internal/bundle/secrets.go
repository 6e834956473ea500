package bundle

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const likelySecret = "it looks like a secret"

var (
	secretFile = regexp.MustCompile(`^(\.env([._-].*)?|.*\.env|\.envrc|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|.*\.(pem|key|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(\.backup)?)|` +
		`[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials)|\.?(credentials|secrets?)\.(json|ya?ml|toml)|credentials)$`)
	sampleFile = regexp.MustCompile(`\.(example|sample|template|dist)$`)
	// privateKey wants the key's body too, since code that only parses keys has the first line.
	privateKey  = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.{0,200}?)[A-Za-z0-9+/]{40}`)
	accessToken = regexp.MustCompile(`\b(AKIA[0-9A-Z]{16}\b|gh[pousr]_\w{36}|github_pat_\w{50}|xox[bpas]-\d[\w-]{20}|sk_live_\w{20}|sk-(ant|proj|or)-[\w-]{40}|sk-[A-Za-z0-9]{32}|AIza[\w-]{35})`)
)

func secretFolder(folder string) bool {
	return slices.Contains([]string{".ssh", ".aws", ".gnupg", ".kube"}, strings.ToLower(filepath.Base(folder)))
}

func secretName(file string) bool {
	name := strings.ToLower(filepath.Base(file))
	return secretFolder(filepath.Dir(file)) || (secretFile.MatchString(name) && !sampleFile.MatchString(name))
}
