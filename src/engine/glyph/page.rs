//! Draws text on 1-bit pages, five pixels by eight to a character.

use crate::text::gutter::Gutter;
use rustc_hash::FxHashMap;
use spleen_font::{FONT_5X8, PSF2Font};

const CELL: (usize, usize) = (5, 8);
const MARGIN: usize = 4;
const TAB: usize = 4;
const MOST_BLANK_LINES: usize = 2;
/// Ends each line, so that rows can be filled. The font has no such glyph.
const LINE_END: (char, Glyph) = ('↵', [0x00, 0x10, 0x10, 0x50, 0xf0, 0x40, 0x00, 0x00]);

/// A row of pixels to a byte, from the highest bit.
type Glyph = [u8; CELL.1];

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
        let (mut cells, mut blanks) = (Vec::with_capacity(text.len()), 0);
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
                match character {
                    '\t' => cells.resize(
                        cells.len() + TAB - (cells.len() - start) % TAB,
                        Glyph::default(),
                    ),
                    _ => cells.push(self.glyph(character)?),
                }
            }
            cells.extend((blanks <= MOST_BLANK_LINES).then_some(LINE_END.1));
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
    /// The width and height of a page with this many cells.
    pub fn size(self, cells: usize) -> (usize, usize) {
        (
            self.columns * CELL.0 + 2 * MARGIN,
            cells.div_ceil(self.columns) * CELL.1 + 2 * MARGIN,
        )
    }

    pub fn draw(self, cells: &[Glyph]) -> Result<Vec<u8>, png::EncodingError> {
        let (width, height) = self.size(cells.len());
        let stride = width.div_ceil(8);
        let mut pixels = vec![0xff_u8; stride * height + 1];
        for (at, glyph) in cells.iter().enumerate() {
            let (x, y) = (
                MARGIN + at % self.columns * CELL.0,
                MARGIN + at / self.columns * CELL.1,
            );
            for (row, &ink) in glyph.iter().enumerate() {
                let (byte, [left, right]) = (
                    (y + row) * stride + x / 8,
                    (u16::from(ink & 0xf8) << (8 - x % 8)).to_be_bytes(),
                );
                (pixels[byte], pixels[byte + 1]) =
                    (pixels[byte] & !left, pixels[byte + 1] & !right);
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
        let (mut font, grid) = (
            Font::new(),
            Grid {
                columns: 312,
                rows: 90,
            },
        );
        let file = grid
            .draw(
                &font
                    .typeset(&format!("{printable}  \r\n\n\n\n\na\tb\n").repeat(200))
                    .unwrap(),
            )
            .unwrap();

        let mut reader = png::Decoder::new(std::io::Cursor::new(file))
            .read_info()
            .unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut pixels).unwrap();
        assert_eq!((frame.width, frame.bit_depth), (1568, png::BitDepth::One));
        let characters: FxHashMap<Glyph, char> = printable
            .chars()
            .map(|c| (font.glyph(c).unwrap(), c))
            .chain([(LINE_END.1, '\n')])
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
