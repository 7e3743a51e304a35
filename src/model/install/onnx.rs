//! Writes an ONNX graph, with its weights in a second file that the runtime maps instead of parsing.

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
const PAGE: u64 = 4096;
const IR_VERSION: i64 = 8;
/// The standard operators, and ONNX Runtime's fused ones.
const OPERATOR_SETS: [(&str, i64); 2] = [("", 17), ("com.microsoft", 1)];

/// The name of a tensor in the graph.
pub type Value = String;

#[derive(Clone, Copy)]
pub enum Element {
    F32 = 1,
    U8 = 2,
    I8 = 3,
    I64 = 7,
}

pub enum Attribute {
    Int(i64),
    Ints(&'static [i64]),
    Float(f32),
}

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
                ..Default::default()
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
        let (data_type, raw_data) = (element as i32, bytes.into());
        self.proto.initializer.push(Tensor {
            dims,
            data_type,
            name: name.clone(),
            raw_data,
            ..Default::default()
        });
        name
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
                .map(|(key, value)| Entry {
                    key: key.into(),
                    value,
                })
                .into();
            tensor.data_location = 1;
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
        Ok(crate::store::write_atomically(
            &self.folder.join(super::GRAPHS[0]),
            &model.encode_to_vec(),
        )?)
    }
}

// The part of onnx.proto that is needed, with its field numbers.

#[derive(Message)]
struct Model {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(string, tag = "2")]
    producer_name: String,
    #[prost(message, optional, tag = "7")]
    graph: Option<GraphProto>,
    #[prost(message, repeated, tag = "8")]
    opset_import: Vec<OperatorSet>,
}

#[derive(Message)]
struct OperatorSet {
    #[prost(string, tag = "1")]
    domain: String,
    #[prost(int64, tag = "2")]
    version: i64,
}

#[derive(Message)]
struct GraphProto {
    #[prost(message, repeated, tag = "1")]
    node: Vec<Node>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "5")]
    initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    input: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    output: Vec<ValueInfo>,
}

#[derive(Message)]
struct Node {
    #[prost(string, repeated, tag = "1")]
    input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    output: Vec<String>,
    #[prost(string, tag = "4")]
    op_type: String,
    #[prost(message, repeated, tag = "5")]
    attribute: Vec<AttributeProto>,
    #[prost(string, tag = "7")]
    domain: String,
}

#[derive(Message)]
struct AttributeProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(float, optional, tag = "2")]
    f: Option<f32>,
    #[prost(int64, optional, tag = "3")]
    i: Option<i64>,
    #[prost(int64, repeated, tag = "8")]
    ints: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

impl AttributeProto {
    fn new(name: &str, value: &Attribute) -> Self {
        let named = Self {
            name: name.into(),
            ..Self::default()
        };
        match *value {
            Attribute::Float(value) => Self {
                kind: 1,
                f: Some(value),
                ..named
            },
            Attribute::Int(value) => Self {
                kind: 2,
                i: Some(value),
                ..named
            },
            Attribute::Ints(values) => Self {
                kind: 7,
                ints: values.into(),
                ..named
            },
        }
    }
}

#[derive(Message)]
struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, tag = "8")]
    name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw_data: Vec<u8>,
    #[prost(message, repeated, tag = "13")]
    external_data: Vec<Entry>,
    #[prost(int32, tag = "14")]
    data_location: i32,
}

#[derive(Message)]
struct Entry {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(string, tag = "2")]
    value: String,
}

#[derive(Message)]
struct ValueInfo {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<Type>,
}

impl ValueInfo {
    fn new(name: &str, element: Element) -> Self {
        Self {
            name: name.into(),
            kind: Some(Type {
                tensor_type: Some(TensorType {
                    elem_type: element as i32,
                }),
            }),
        }
    }
}

#[derive(Message)]
struct Type {
    #[prost(message, optional, tag = "1")]
    tensor_type: Option<TensorType>,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    elem_type: i32,
}
