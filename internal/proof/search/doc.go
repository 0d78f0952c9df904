// Package search is the one branching loop, under regions, proofs, the distance to a formula and the
// rounding bound. A caller says how to visit a node; the engine adds an order (depth first or best
// first), threads, cancelling, progress, ordered results, checkpoints and shards.
//
// A visit may settle as much of its node's subtree as it likes, and pushes what it leaves. So a
// branch and bound pushes two children at each visit, while an enumeration recurses on its own
// stack and pushes only when [Step.Pause] asks it to.
//
// Nodes (N) and the accumulated state (S) go through encoding/gob, but only into a checkpoint or a
// shard's record. Unexported fields are dropped there, which suits a cache.
package search
