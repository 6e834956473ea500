package textfile

import (
	"errors"
	"os"
)

// Replace writes a file that only its owner can read, in one step, so that
// neither a reader nor a crash ever finds half of it.
func Replace(path string, content []byte) error {
	draft := path + ".new"
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
