package stockfile

import "strings"

const textBlockSize = 32 << 10

// textStore copies texts end to end into blocks. A cell of a CSV file would otherwise keep its whole line in memory.
type textStore struct {
	block strings.Builder
	used  *int // it adds what it takes to this count of a memoryUse
}

func (s *textStore) keep(text string) string {
	if len(text) > textBlockSize/8 {
		*s.used += len(text)
		return strings.Clone(text)
	}
	if s.block.Cap()-s.block.Len() < len(text) {
		s.block.Reset()
		s.block.Grow(textBlockSize)
		*s.used += textBlockSize
	}
	start := s.block.Len()
	s.block.WriteString(text)
	return s.block.String()[start:]
}
