//! Reads tensors from a safetensors file one at a time, and quantises them.

use anyhow::{Context, Result, ensure};
use safetensors::{Dtype, tensor::Metadata};
use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

/// Stands in for a largest value of zero, so that nothing is divided by zero.
pub const NEAR_ZERO: f32 = 1e-12;

pub struct Weights {
    file: File,
    index: Metadata,
    data_start: u64,
}

/// Little-endian 32-bit floats, row by row.
pub struct Tensor {
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

/// A matrix of signed bytes, and the scale of each row that it was made from.
pub struct Quantised {
    pub values: Vec<u8>,
    pub scales: Vec<u8>,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let mut header = Vec::new();
        (&mut file)
            .take(u64::from_le_bytes(length))
            .read_to_end(&mut header)?;
        Ok(Self {
            index: serde_json::from_slice(&header)?,
            data_start: file.stream_position()?,
            file,
        })
    }

    pub fn read(&mut self, name: &str) -> Result<Tensor> {
        let info = self
            .index
            .info(name)
            .with_context(|| format!("it has no {name}"))?;
        ensure!(info.dtype == Dtype::F32, "{name} is not in 32-bit floats");
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end - start];
        self.file
            .seek(SeekFrom::Start(self.data_start + start as u64))?;
        self.file.read_exact(&mut bytes)?;
        Ok(Tensor {
            shape: info.shape.clone(),
            bytes,
        })
    }
}

impl Tensor {
    /// Scales each row so that its largest value is `±peak`, and rounds it.
    pub fn quantise(&self, peak: i8) -> Quantised {
        let (floats, _) = self.bytes.as_chunks::<4>();
        let mut values = Vec::with_capacity(floats.len());
        let mut scales = Vec::new();
        for row in floats.chunks(self.shape[1]) {
            let row = row.iter().map(|&bytes| f32::from_le_bytes(bytes));
            let largest = row.clone().map(f32::abs).fold(NEAR_ZERO, f32::max);
            let scale = largest / f32::from(peak);
            values.extend(row.map(|value| (value / scale).round() as i8 as u8));
            scales.extend(scale.to_le_bytes());
        }
        Quantised { values, scales }
    }
}

pub fn transposed<T: Copy>(values: &[T], columns: usize) -> Vec<T> {
    (0..columns)
        .flat_map(|column| values[column..].iter().step_by(columns).copied())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(values: &[f32]) -> Vec<u8> {
        values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect()
    }

    #[test]
    fn each_row_has_its_own_scale() {
        let tensor = Tensor {
            shape: vec![3, 2],
            bytes: bytes(&[64.0, -10.4, -0.5, 0.25, 0.0, 0.0]),
        };
        let Quantised { values, scales } = tensor.quantise(64);
        assert_eq!(
            values,
            [64, -10, -64, 32, 0, 0].map(|value: i8| value as u8)
        );
        assert_eq!(scales[..8], bytes(&[1.0, 0.5 / 64.0]));
    }

    #[test]
    fn rows_become_columns() {
        assert_eq!(transposed(&[1, 2, 3, 4, 5, 6], 3), [1, 4, 2, 5, 3, 6]);
    }
}
