// A command, so that the same file builds for the host and for this machine.
package main

import (
	"fmt"
	"os"
	"strconv"
)

func main() {
	below, _ := strconv.Atoi(os.Args[1])
	count := 0
	for n := uint32(2); n < uint32(below); n++ {
		d := uint32(2)
		for d*d <= n && n%d != 0 {
			d++
		}
		if d*d > n {
			count++
		}
	}
	fmt.Print(count)
}
