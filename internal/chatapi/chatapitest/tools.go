package chatapitest

import (
	"encoding/json"
	"fmt"
)

// ToolCall is an event with a whole function call.
func ToolCall(index int, name, arguments string) string {
	encoded, _ := json.Marshal(arguments) // Strings always encode.
	return Delta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"call_%[1]d","type":"function","function":{"name":%q,"arguments":%s}}]}`, index, name, encoded))
}

// Call sends one function call, and ends the stream.
func (r Reply) Call(name, arguments string) {
	r.Raw(ToolCall(0, name, arguments) + Finish("tool_calls") + Done)
}
