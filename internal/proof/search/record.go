package search

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
)

const (
	recordFormat   = 1
	maxRecordBytes = 1 << 30
)

// Record is a search as a JSON file: a checkpoint, a shard's result, or all shards joined.
type Record struct {
	Format   int             `json:"plica_search"`
	Command  string          `json:"command"`
	Question json.RawMessage `json:"question"`
	Shard    int             `json:"shard"`
	Shards   int             `json:"shards"`
	Split    string          `json:"split,omitempty"` // a digest of the subtrees that were dealt out
	Complete bool            `json:"complete"`
	Data     [][]byte        `json:"data"` // a snapshot for each shard
	Checksum string          `json:"checksum"`

	source string // for messages
}

type snapshot[N, S any] struct {
	State   S
	Tasks   []task[N]
	Done    float64
	Stopped bool
}

func (s snapshot[N, S]) outcome() Outcome[N, S] {
	o := Outcome[N, S]{State: s.State, Open: make([]N, len(s.Tasks)), Done: min(s.Done, 1), Stopped: s.Stopped}
	for i, t := range s.Tasks {
		o.Open[i] = t.Node
	}
	if len(o.Open) == 0 {
		o.Done = 1
	}
	return o
}

func newRecord[N, S any](header Record, s snapshot[N, S]) (*Record, error) {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(s); err != nil {
		return nil, fmt.Errorf("cannot record the search: %w", err)
	}
	header.Complete = s.Stopped || len(s.Tasks) == 0
	header.Data = [][]byte{data.Bytes()}
	header.Checksum = header.checksum()
	return &header, nil
}

// checksum does not depend on how the JSON is laid out, so a record may be indented or embedded.
func (r *Record) checksum() string {
	contents := []any{r.Command, r.fields(), r.Shard, r.Shards, r.Split, r.Complete, r.Data}
	text, _ := json.Marshal(contents) // All of it came from JSON.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

func (r *Record) fields() map[string]any {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(r.Question))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil {
		return map[string]any{"question": string(r.Question)}
	}
	return fields
}

// Bytes returns the record as JSON, which is how a public package hands it out.
func (r *Record) Bytes() []byte {
	if r == nil {
		return nil
	}
	text, _ := json.Marshal(r) // Question is valid JSON, and nothing else can fail.
	return text
}

// ReadRecord reads a checkpoint or a shard's result.
func ReadRecord(path string) (*Record, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	text, err := io.ReadAll(io.LimitReader(file, maxRecordBytes+1))
	if err != nil {
		return nil, err
	}
	return ParseRecord(path, text)
}

// ParseRecord is [ReadRecord] for a file's contents. The name is for messages.
func ParseRecord(name string, text []byte) (*Record, error) {
	r := &Record{source: name}
	if len(text) > maxRecordBytes {
		return nil, fmt.Errorf("%s is larger than %d bytes, the most for a checkpoint or a shard's result", name, maxRecordBytes)
	}
	err := json.Unmarshal(text, r)
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, fmt.Errorf("%s is empty, as a run that was killed leaves its output: remove it and run that again", name)
	case err != nil:
		return nil, fmt.Errorf("%s is not a checkpoint or a shard's result, or is cut short: %w", name, err)
	case r.Format == 0:
		return nil, fmt.Errorf("%s is not a checkpoint or a shard's result: --checkpoint and --shard make those", name)
	case r.Format != recordFormat:
		return nil, fmt.Errorf("%s has format %d, but this plica reads format %d", name, r.Format, recordFormat)
	case r.Checksum != r.checksum() || len(r.Data) == 0 || r.Shards == 0 || (Shard{r.Shard, r.Shards}).Check() != nil:
		return nil, fmt.Errorf("%s is damaged: its contents do not match its checksum", name)
	}
	return r, nil
}

// difference says how two records are of different searches, if they are.
func (r *Record) difference(other *Record) string {
	if r.Command != other.Command {
		return fmt.Sprintf("one is of %q and the other of %q", r.Command, other.Command)
	}
	ours, theirs := r.fields(), other.fields()
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(ours)), slices.Sorted(maps.Keys(theirs))) {
		if !reflect.DeepEqual(ours[key], theirs[key]) {
			return fmt.Sprintf("they differ in %q", key)
		}
	}
	if r.Shards != other.Shards {
		return fmt.Sprintf("one is split in %d and the other in %d", r.Shards, other.Shards)
	}
	return ""
}

// Join returns the record of a whole search, given one for each of its shards in any order.
// It refuses shards that are missing, repeated, or of another search.
func Join(records []*Record) (*Record, error) {
	if len(records) == 0 {
		return nil, errors.New("there are no shards to merge")
	}
	first := records[0]
	byShard := make([]*Record, first.Shards)
	for _, r := range records {
		why := first.difference(r)
		if first.Split != r.Split {
			why = cmp.Or(why, "they divided the work differently; run all shards with one build of plica on one kind of machine")
		}
		if why != "" {
			return nil, fmt.Errorf("%s and %s are not shards of the same search: %s", first.source, r.source, why)
		}
		if earlier := byShard[r.Shard]; earlier != nil {
			return nil, fmt.Errorf("shard %s is repeated: it is in %s and in %s", Shard{r.Shard, r.Shards}, earlier.source, r.source)
		}
		byShard[r.Shard] = r
	}
	whole := &Record{
		Format: recordFormat, Command: first.Command, Question: first.Question,
		Shards: 1, Complete: true, source: "a shard",
	}
	var missing []string
	for i, r := range byShard {
		if r == nil {
			missing = append(missing, fmt.Sprint(i))
			continue
		}
		whole.Data = append(whole.Data, r.Data...)
		whole.Complete = whole.Complete && r.Complete
	}
	if len(missing) > 0 {
		return nil, missingShards(missing, first.Shards)
	}
	whole.Checksum = whole.checksum()
	return whole, nil
}

func missingShards(missing []string, of int) error {
	const mostListed = 20
	if len(missing) == 1 {
		return fmt.Errorf("shard %s/%d is missing", missing[0], of)
	}
	list := strings.Join(missing[:min(len(missing), mostListed)], ", ")
	if len(missing) > mostListed {
		list += ", …"
	}
	return fmt.Errorf("%d of %d shards are missing: %s", len(missing), of, list)
}

// JoinBytes is [Join] for records of the given command as [Record.Bytes] returns them.
func JoinBytes(command string, parts [][]byte) (*Record, error) {
	records := make([]*Record, len(parts))
	for i, part := range parts {
		r, err := ParseRecord(fmt.Sprintf("part %d", i), part)
		if err != nil {
			return nil, err
		}
		records[i] = r
		if r.Command != command {
			return nil, fmt.Errorf("part %d is of %q, not of %q", i, r.Command, command)
		}
	}
	return Join(records)
}

// Load returns the outcome that a record holds. The types and merge are those of its [Job].
func Load[N, S any](r *Record, merge func(into *S, from S)) (Outcome[N, S], error) {
	whole, err := load[N](r, merge)
	return whole.outcome(), err
}

func load[N, S any](r *Record, merge func(into *S, from S)) (whole snapshot[N, S], err error) {
	parts := float64(len(r.Data))
	for _, data := range r.Data {
		var part snapshot[N, S]
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&part); err != nil {
			return whole, fmt.Errorf("%s was written by another version of plica: %w", r.source, err)
		}
		merge(&whole.State, part.State)
		for _, t := range part.Tasks {
			whole.Tasks = append(whole.Tasks, task[N]{t.Node, t.Share / parts})
		}
		if len(part.Tasks) == 0 {
			part.Done = 1
		}
		whole.Done += part.Done / parts
		whole.Stopped = whole.Stopped || part.Stopped
	}
	return whole, nil
}
