package match

import "slices"

// UniteLevels returns levels that can stand for those of several readers of one category. Whatever level
// of any reader a cell holds, the level that it finds in the result means the same to each reader as
// the cell does. The first reader's levels come first, and a mere respelling is left out.
func UniteLevels(readers ...[]string) []string {
	indexes := make([]*Index, len(readers))
	for i, levels := range readers {
		indexes[i] = Levels(levels)
	}
	readAlike := func(a, b string) bool {
		return a == b || !slices.ContainsFunc(indexes, func(x *Index) bool { return x.Place(a) != x.Place(b) })
	}
	var united []string
	// A new level can make a spelling ambiguous that was left out, so this goes on until none is added.
	for before := -1; len(united) > before; {
		before = len(united)
		for _, levels := range readers {
			index := Levels(united)
			for _, level := range levels {
				place := index.Place(level)
				if place == None || !readAlike(level, united[place]) {
					united = append(united, level)
				}
			}
		}
	}
	return united
}
