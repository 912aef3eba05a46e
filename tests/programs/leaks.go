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
	due := time.Now() // by the clock, so that a busy machine does not slow the leak
	for i := 0; i < 30000; i++ {
		work(os.Args[1])
		due = due.Add(2 * time.Millisecond)
		time.Sleep(time.Until(due))
	}
}
