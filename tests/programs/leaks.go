// Usage: leaks heap|goroutines|none.
package main

import (
	"fmt"
	"os"
	"time"
)

var kept [][]byte

func work(kind string) {
	made := make([]byte, 1000)
	if kind == "heap" {
		kept = append(kept, made)
	} else if kind == "goroutines" {
		go func() { <-make(chan bool) }()
	}
}

func main() {
	fmt.Println("ready")
	for i := 0; i < 30000; i++ {
		work(os.Args[1])
		time.Sleep(2 * time.Millisecond)
	}
}
