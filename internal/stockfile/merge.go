package stockfile

// Merge adds the problems of another part of the file.
func (p *Problems) Merge(other *Problems) {
	for _, problem := range other.kept {
		p.keep(problem)
	}
	p.count += other.count - len(other.kept)
}
