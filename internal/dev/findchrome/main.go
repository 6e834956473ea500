// Command findchrome prints the browser that Parley would use, or fails.
package main

import (
	"fmt"
	"log"

	"github.com/parley-chat/parley/internal/browser"
)

func main() {
	path, err := browser.Find("")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
}
