// Package wording puts results and messages into the words that the command and the explorer share.
package wording
