//! Turns a `BertForTokenClassification` checkpoint into an ONNX graph with 8-bit weights.
//!
//! The graph takes `input_ids` of one length, so it needs no padding and no mask. Activations are quantised token by
//! token, where the usual export uses one scale for a whole batch: a text's scores then depend on that text alone.

use super::{
    onnx::{Graph, Value},
    proto::{
        Attribute::{Float, Int, Ints},
        Element,
    },
    weights::{NEAR_ZERO, Quantised, Weights, transposed},
};
use anyhow::{Result, ensure};
use serde::Deserialize;
use std::{fs, path::Path};

/// Without VNNI, x86 adds two products of bytes in 16 bits, which larger weights would overflow.
const WEIGHT_PEAK: i8 = 64;
/// Activations are unsigned bytes, up to `ACTIVATION_PEAK` either side of this.
const ACTIVATION_ZERO: u8 = 128;
const ACTIVATION_PEAK: f32 = 127.0;

#[derive(Deserialize)]
struct Config {
    model_type: String,
    hidden_act: String,
    num_hidden_layers: usize,
    num_attention_heads: i64,
    layer_norm_eps: f32,
}

struct Builder {
    config: Config,
    weights: Weights,
    graph: Graph,
}

/// Activations as bytes, and each token's scale.
struct Activations {
    values: Value,
    scales: Value,
}

/// Writes the graph into the folder that holds the checkpoint.
pub fn convert(folder: &Path) -> Result<()> {
    let config: Config = serde_json::from_slice(&fs::read(folder.join(super::CONFIG))?)?;
    ensure!(
        config.model_type == "bert" && config.hidden_act == "gelu",
        "it is not a BERT with GELU"
    );
    let weights = Weights::open(&folder.join(super::SAFETENSORS))?;
    let mut builder = Builder {
        config,
        weights,
        graph: Graph::create(folder)?,
    };
    let mut hidden = builder.embeddings()?;
    for layer in 0..builder.config.num_hidden_layers {
        hidden = builder.layer(&format!("bert.encoder.layer.{layer}"), &hidden)?;
    }
    let weight = builder.floats("classifier.weight")?;
    let bias = builder.floats("classifier.bias")?;
    let mut graph = builder.graph;
    let weight = graph.node("Transpose", &[&weight], &[]);
    let product = graph.node("MatMul", &[&hidden, &weight], &[]);
    graph.node("Add", &[&product, &bias], &[]);
    graph.finish("logits", Element::F32)
}

impl Builder {
    fn embeddings(&mut self) -> Result<Value> {
        let ids = self.graph.input("input_ids", Element::I64);
        let table = self
            .weights
            .read("bert.embeddings.word_embeddings.weight")?;
        let Quantised { values, scales } = table.quantise(i8::MAX);
        let positions = self.floats("bert.embeddings.position_embeddings.weight")?;
        let kinds = self.floats("bert.embeddings.token_type_embeddings.weight")?;

        let graph = &mut self.graph;
        let values = graph.weight(Element::I8, &table.shape, &values)?;
        let scales = graph.weight(Element::F32, &[table.shape[0], 1], &scales)?;
        let values = graph.node("Gather", &[&values, &ids], &[]);
        let scales = graph.node("Gather", &[&scales, &ids], &[]);
        let values = graph.node("Cast", &[&values], &[("to", Int(Element::F32 as i64))]);
        let words = graph.node("Mul", &[&values, &scales], &[]);

        let first = graph.constant(Element::I64, &[1], &0_i64.to_le_bytes());
        let length = graph.node("Shape", &[&ids], &[("start", Int(1))]);
        let positions = graph.node("Slice", &[&positions, &first, &length], &[]);
        let kind = graph.node("Gather", &[&kinds, &first], &[]);
        let places = graph.node("Add", &[&positions, &kind], &[]);
        let sum = graph.node("Add", &[&words, &places], &[]);
        let [gain, shift] = self.norm("bert.embeddings")?;
        let epsilon = ("epsilon", Float(self.config.layer_norm_eps));
        Ok(self
            .graph
            .node("LayerNormalization", &[&sum, &gain, &shift], &[epsilon]))
    }

    fn layer(&mut self, name: &str, input: &str) -> Result<Value> {
        let quantised = self.quantise(input);
        let mut project = |part: &str| -> Result<Value> {
            let (product, bias) =
                self.dense(&format!("{name}.attention.self.{part}"), &quantised)?;
            Ok(self.graph.node("Add", &[&product, &bias], &[]))
        };
        let query = project("query")?;
        let key = project("key")?;
        let value = project("value")?;
        let heads = ("num_heads", Int(self.config.num_attention_heads));
        let context = self.graph.node(
            "com.microsoft.MultiHeadAttention",
            &[&query, &key, &value],
            &[heads],
        );
        let attended = self.output(&format!("{name}.attention.output"), &context, input)?;

        let quantised = self.quantise(&attended);
        let (product, bias) = self.dense(&format!("{name}.intermediate.dense"), &quantised)?;
        let activated = self
            .graph
            .node("com.microsoft.BiasGelu", &[&product, &bias], &[]);
        self.output(&format!("{name}.output"), &activated, &attended)
    }

    /// A dense layer, added to `residual` and normalised.
    fn output(&mut self, name: &str, input: &str, residual: &str) -> Result<Value> {
        let quantised = self.quantise(input);
        let (product, bias) = self.dense(&format!("{name}.dense"), &quantised)?;
        let [gain, shift] = self.norm(name)?;
        let epsilon = ("epsilon", Float(self.config.layer_norm_eps));
        Ok(self.graph.node(
            "com.microsoft.SkipLayerNormalization",
            &[&product, residual, &gain, &shift, &bias],
            &[epsilon],
        ))
    }

    fn quantise(&mut self, input: &str) -> Activations {
        let graph = &mut self.graph;
        let one = graph.scalar(1.0);
        let step = graph.scalar(1.0 / ACTIVATION_PEAK);
        let least = graph.scalar(NEAR_ZERO);
        let zero = graph.constant(Element::U8, &[], &[ACTIVATION_ZERO]);
        let sizes = graph.node("Abs", &[input], &[]);
        let peaks = graph.node("ReduceMax", &[&sizes], &[("axes", Ints(&[-1]))]);
        let steps = graph.node("Mul", &[&peaks, &step], &[]);
        let scales = graph.node("Max", &[&steps, &least], &[]);
        let scaled = graph.node("Div", &[input, &scales], &[]);
        Activations {
            values: graph.node("QuantizeLinear", &[&scaled, &one, &zero], &[]),
            scales,
        }
    }

    /// The product with a dense layer's weights, and the bias that is still to be added.
    fn dense(&mut self, name: &str, input: &Activations) -> Result<(Value, Value)> {
        let matrix = self.weights.read(&format!("{name}.weight"))?;
        let outputs = matrix.shape[0];
        let inputs = matrix.shape[1];
        let Quantised { values, scales } = matrix.quantise(WEIGHT_PEAK);
        let graph = &mut self.graph;
        let values = graph.weight(
            Element::I8,
            &[inputs, outputs],
            &transposed(&values, inputs),
        )?;
        let scales = graph.weight(Element::F32, &[outputs], &scales)?;
        let one = graph.scalar(1.0);
        let zero = graph.constant(Element::U8, &[], &[ACTIVATION_ZERO]);
        let product = graph.node(
            "com.microsoft.MatMulIntegerToFloat",
            &[&input.values, &values, &one, &scales, &zero],
            &[],
        );
        let product = graph.node("Mul", &[&product, &input.scales], &[]);
        let bias = self.floats(&format!("{name}.bias"))?;
        Ok((product, bias))
    }

    /// A normalisation's gain and shift.
    fn norm(&mut self, name: &str) -> Result<[Value; 2]> {
        Ok([
            self.floats(&format!("{name}.LayerNorm.weight"))?,
            self.floats(&format!("{name}.LayerNorm.bias"))?,
        ])
    }

    fn floats(&mut self, name: &str) -> Result<Value> {
        let tensor = self.weights.read(name)?;
        self.graph
            .weight(Element::F32, &tensor.shape, &tensor.bytes)
    }
}
