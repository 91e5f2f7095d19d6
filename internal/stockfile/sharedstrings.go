package stockfile

// stringsPerBlock is small, so that a block of the longest texts is soon counted.
const stringsPerBlock = 16

// sharedStrings holds the workbook's texts, which its cells name by their index.
type sharedStrings struct {
	blocks []string // each has stringsPerBlock texts, end to end
	ends   []uint32 // of each text, in its block
}

func (s sharedStrings) at(index int) (string, bool) {
	if index < 0 || index >= len(s.ends) {
		return "", false
	}
	var start uint32
	if index%stringsPerBlock > 0 {
		start = s.ends[index-1]
	}
	return s.blocks[index/stringsPerBlock][start:s.ends[index]], true
}

func (b *workbook) loadStrings(name string) error {
	content, err := b.open(name, MaxFileSize)
	if err != nil {
		return err
	}
	defer content.Close()
	var shared sharedStrings
	var block []byte
	texts := textStore{used: &b.memory.passing}
	stream := newXMLStream(content)
	for stream.nextChild(0) {
		if !stream.is("si") {
			continue
		}
		block = append(block, trim(stream.richText())...)
		shared.ends = append(shared.ends, uint32(len(block)))
		b.memory.passing += sharedStringMemory
		if len(shared.ends)%stringsPerBlock == 0 {
			shared.blocks, block = append(shared.blocks, texts.keep(string(block))), block[:0]
			stream.fail(b.memory.check())
		}
	}
	shared.blocks = append(shared.blocks, string(block))
	b.strings = shared
	return stream.err
}
