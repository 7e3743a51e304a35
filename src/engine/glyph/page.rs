//! Draws text on 1-bit pages, five pixels by eight to a character.

use crate::text::gutter::Gutter;
use rustc_hash::FxHashMap;
use spleen_font::{FONT_5X8, PSF2Font};

const CELL_WIDTH: usize = 5;
const CELL_HEIGHT: usize = 8;
/// The bits of a glyph's row that lie inside its cell.
const CELL_MASK: u8 = 0xff << (8 - CELL_WIDTH);
/// In pixels.
const MARGIN: usize = 4;
const TAB_STOP: usize = 4;
/// More in a row say nothing.
const MOST_BLANK_LINES: usize = 2;
/// The `↵` that ends each line, so that rows can be filled. The font has no such glyph.
const LINE_END: Glyph = [0x00, 0x10, 0x10, 0x50, 0xf0, 0x40, 0x00, 0x00];

/// A row of pixels to a byte, from the highest bit.
pub type Glyph = [u8; CELL_HEIGHT];

/// In pixels.
pub struct Size {
    pub width: usize,
    pub height: usize,
}

/// The characters that a page holds across and down.
#[derive(Clone, Copy)]
pub struct Grid {
    pub columns: usize,
    pub rows: usize,
}

pub struct Font {
    font: PSF2Font<'static>,
    glyphs: FxHashMap<char, Option<Glyph>>,
}

impl Font {
    pub fn new() -> Self {
        Self {
            font: PSF2Font::new(FONT_5X8).expect("the crate's font is valid"),
            glyphs: FxHashMap::default(),
        }
    }

    /// The cells of `text`, or `None` if a character in it cannot be drawn.
    pub fn typeset(&mut self, text: &str) -> Option<Vec<Glyph>> {
        let mut cells = Vec::with_capacity(text.len());
        let mut blanks = 0;
        for line in text.lines().map(str::trim_end) {
            blanks = if line.is_empty() { blanks + 1 } else { 0 };
            let start = cells.len();
            // The font has no arrow, which some readers put after a line's number.
            let line = if Gutter::of(line).is_some_and(|gutter| gutter.separator == "→") {
                &line.replacen('→', "\t", 1)
            } else {
                line
            };
            for character in line.chars() {
                if character == '\t' {
                    let column = (cells.len() - start + 1).next_multiple_of(TAB_STOP);
                    cells.resize(start + column, Glyph::default());
                } else {
                    cells.push(self.glyph(character)?);
                }
            }
            if blanks <= MOST_BLANK_LINES {
                cells.push(LINE_END);
            }
        }
        Some(cells)
    }

    fn glyph(&mut self, character: char) -> Option<Glyph> {
        *self.glyphs.entry(character).or_insert_with(|| {
            let glyph: Glyph = self
                .font
                .get_glyph_data(character.encode_utf8(&mut [0; 4]).as_bytes())?
                .try_into()
                .ok()?;
            // The font has empty places for many characters that it does not draw.
            (!character.is_control() && (character == ' ' || glyph != Glyph::default()))
                .then_some(glyph)
        })
    }
}

impl Grid {
    /// The size of a page with this many cells.
    pub fn size(self, cells: usize) -> Size {
        Size {
            width: self.columns * CELL_WIDTH + 2 * MARGIN,
            height: cells.div_ceil(self.columns) * CELL_HEIGHT + 2 * MARGIN,
        }
    }

    pub fn draw(self, cells: &[Glyph]) -> Result<Vec<u8>, png::EncodingError> {
        let Size { width, height } = self.size(cells.len());
        let stride = width.div_ceil(8);
        // A set bit is white. A glyph's row is written to two bytes, so there is one to spare.
        let mut pixels = vec![0xff_u8; stride * height + 1];
        for (at, glyph) in cells.iter().enumerate() {
            let x = MARGIN + at % self.columns * CELL_WIDTH;
            let y = MARGIN + at / self.columns * CELL_HEIGHT;
            for (row, &ink) in glyph.iter().enumerate() {
                let byte = (y + row) * stride + x / 8;
                let [left, right] = (u16::from(ink & CELL_MASK) << (8 - x % 8)).to_be_bytes();
                pixels[byte] &= !left;
                pixels[byte + 1] &= !right;
            }
        }
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
        encoder.set_depth(png::BitDepth::One);
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder
            .write_header()?
            .write_image_data(&pixels[..stride * height])?;
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_decodes_cell_by_cell_to_its_text() {
        let printable: String = (' '..='~').collect();
        let mut font = Font::new();
        let grid = Grid {
            columns: 312,
            rows: 90,
        };
        let text = format!("{printable}  \r\n\n\n\n\na\tb\n").repeat(200);
        let file = grid.draw(&font.typeset(&text).unwrap()).unwrap();

        let mut reader = png::Decoder::new(std::io::Cursor::new(file))
            .read_info()
            .unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut pixels).unwrap();
        assert_eq!((frame.width, frame.bit_depth), (1568, png::BitDepth::One));
        let characters: FxHashMap<Glyph, char> = printable
            .chars()
            .map(|c| (font.glyph(c).unwrap(), c))
            .chain([(LINE_END, '\n')])
            .collect();
        let is_ink =
            |x: usize, y: usize| pixels[y * frame.line_size + x / 8] & (0x80 >> (x % 8)) == 0;
        let cell = |at: usize| {
            std::array::from_fn(|row| {
                (0..5)
                    .map(|bit| {
                        u8::from(is_ink(4 + at % 312 * 5 + bit, 4 + at / 312 * 8 + row))
                            << (7 - bit)
                    })
                    .sum()
            })
        };
        let read: String = (0..312 * (frame.height as usize - 8) / 8)
            .map(|at| characters[&cell(at)])
            .collect();
        assert_eq!(
            read.trim_end_matches(' '),
            format!("{printable}\n\n\na   b\n").repeat(200)
        );
    }

    #[test]
    fn what_the_font_lacks_is_refused() {
        assert!(
            ["中", "↵", "\x1b", "😀"]
                .iter()
                .all(|text| Font::new().typeset(text).is_none())
        );
    }
}
