// Package memo stores a value in the message of a condition, below a sentence
// for people.
//
// A hub adds no field to Kueue's kinds, and a status write drops annotations, so
// a condition is the one place where its own state can change in the same write
// as the status that it belongs to.
package memo

import (
	"encoding/json"
	"strings"
)

// Write returns a message that says text and holds value on its last line.
func Write[T any](text string, value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		// Only a type that JSON cannot hold gets here, whatever its value.
		panic(err)
	}
	return text + "\n" + string(data)
}

// Read takes apart a message made by [Write]. If it holds no value, ok is false.
func Read[T any](message string) (text string, value T, ok bool) {
	end := strings.LastIndexByte(message, '\n')
	if end < 0 || json.Unmarshal([]byte(message[end+1:]), &value) != nil {
		var none T
		return message, none, false
	}
	return message[:end], value, true
}
