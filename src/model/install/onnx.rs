//! Writes an ONNX graph, with its weights in a second file that the runtime maps instead of parsing.

use super::proto::{
    Attribute, AttributeProto, EXTERNAL, Element, GraphProto, KeyValue, Model, Node, OperatorSet,
    Tensor, ValueInfo,
};
use crate::store::write_atomically;
use anyhow::Result;
use prost::Message;
use std::{
    fs::File,
    io::{Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

/// The mark of a graph written here.
pub const PRODUCER: &str = "omnicompress";
const WEIGHTS: &str = "model.onnx.data";
/// Each tensor begins on a page, so that it can be mapped.
const PAGE: u64 = 4096;
const IR_VERSION: i64 = 8;
/// The standard operators, and ONNX Runtime's fused ones.
const OPERATOR_SETS: [(&str, i64); 2] = [("", 17), ("com.microsoft", 1)];

/// The name of a tensor in the graph.
pub type Value = String;

pub struct Graph {
    proto: GraphProto,
    weights: File,
    folder: PathBuf,
}

impl Graph {
    pub fn create(folder: &Path) -> Result<Self> {
        let weights = super::create_private(&folder.join(WEIGHTS))?;
        Ok(Self {
            proto: GraphProto {
                name: "classifier".into(),
                ..GraphProto::default()
            },
            weights,
            folder: folder.into(),
        })
    }

    pub fn input(&mut self, name: &str, element: Element) -> Value {
        self.proto.input.push(ValueInfo::new(name, element));
        name.into()
    }

    /// A tensor kept in the graph itself. `bytes` are little-endian.
    pub fn constant(&mut self, element: Element, shape: &[usize], bytes: &[u8]) -> Value {
        let name = format!("w{}", self.proto.initializer.len());
        let dims = shape.iter().map(|&size| size as i64).collect();
        self.proto.initializer.push(Tensor {
            dims,
            data_type: element as i32,
            name: name.clone(),
            raw_data: bytes.into(),
            ..Tensor::default()
        });
        name
    }

    pub fn scalar(&mut self, value: f32) -> Value {
        self.constant(Element::F32, &[], &value.to_le_bytes())
    }

    /// A tensor kept in the file of weights.
    pub fn weight(&mut self, element: Element, shape: &[usize], bytes: &[u8]) -> Result<Value> {
        let offset = self.weights.stream_position()?.next_multiple_of(PAGE);
        self.weights.seek(SeekFrom::Start(offset))?;
        self.weights.write_all(bytes)?;
        let name = self.constant(element, shape, &[]);
        let place = [
            ("location", WEIGHTS.into()),
            ("offset", offset.to_string()),
            ("length", bytes.len().to_string()),
        ];
        if let Some(tensor) = self.proto.initializer.last_mut() {
            tensor.external_data = place
                .map(|(key, value)| KeyValue {
                    key: key.into(),
                    value,
                })
                .into();
            tensor.data_location = EXTERNAL;
        }
        Ok(name)
    }

    /// Adds a node. `operator` may begin with its domain and a dot.
    pub fn node(
        &mut self,
        operator: &str,
        inputs: &[&str],
        attributes: &[(&str, Attribute)],
    ) -> Value {
        let (domain, operator) = operator.rsplit_once('.').unwrap_or(("", operator));
        let output = format!("v{}", self.proto.node.len());
        self.proto.node.push(Node {
            input: inputs.iter().map(|&input| input.into()).collect(),
            output: vec![output.clone()],
            op_type: operator.into(),
            attribute: attributes
                .iter()
                .map(|(name, value)| AttributeProto::new(name, value))
                .collect(),
            domain: domain.into(),
        });
        output
    }

    /// Writes the graph, whose result is that of its last node.
    pub fn finish(mut self, output: &str, element: Element) -> Result<()> {
        if let Some(node) = self.proto.node.last_mut() {
            node.output = vec![output.into()];
        }
        self.proto.output.push(ValueInfo::new(output, element));
        let opset_import = OPERATOR_SETS
            .map(|(domain, version)| OperatorSet {
                domain: domain.into(),
                version,
            })
            .into();
        let model = Model {
            ir_version: IR_VERSION,
            producer_name: PRODUCER.into(),
            graph: Some(self.proto),
            opset_import,
        };
        self.weights.sync_all()?;
        let path = self.folder.join(super::GRAPHS[0]);
        Ok(write_atomically(&path, &model.encode_to_vec())?)
    }
}
