package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// memory reads a field of the server's status, VmRSS or its peak VmHWM, in MB.
func (r *rig) memory(field string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", r.server.Process.Pid)))), field+":")
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
}

// cpu is the processor time that the server has used.
func (r *rig) cpu() time.Duration {
	fields := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.server.Process.Pid)))))
	return time.Duration(must(strconv.Atoi(fields[13]))+must(strconv.Atoi(fields[14]))) * 10 * time.Millisecond
}
