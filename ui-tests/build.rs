//! Generates the struct shapes of `tests/shapes.rs`.
//!
//! Each shape has a value, WGSL that reads every scalar of it, and the words that this must give.
//! The generator knows nothing of offsets.

use std::fmt::Write;

const SHAPES: usize = 210;
/// With the directory and the output, this many components are the portable 8 storage buffers.
const PER_SHADER: usize = 6;

/// A Rust value, and the WGSL suffix and the bits of each of its scalars.
struct Value {
    expression: String,
    scalars: Vec<(String, u32)>,
}

#[derive(Clone)]
enum Shape {
    Scalar(&'static str),
    /// Built by `From` out of an array.
    Vector(&'static str, &'static str, usize),
    Matrix(&'static str, usize, usize),
    Halves(usize),
    Wide(&'static str),
    Handle,
    Enum,
    Array(Box<Shape>, usize),
    Struct(String, Vec<Shape>),
}

const SCALARS: [&str; 8] = ["f32", "i32", "u32", "bool", "u8", "i8", "u16", "i16"];
const VECTORS: [(&str, &str, usize); 10] = [
    ("glam::Vec2", "f32", 2),
    ("glam::Vec3", "f32", 3),
    ("glam::Vec3A", "f32", 3),
    ("glam::Vec4", "f32", 4),
    ("glam::UVec3", "u32", 3),
    ("glam::IVec2", "i32", 2),
    ("glam::BVec4", "bool", 4),
    ("mint::Vector3<f32>", "f32", 3),
    ("mint::Point2<i16>", "i16", 2),
    ("mint::Quaternion<f32>", "f32", 4),
];
const MATRICES: [(&str, usize, usize); 5] =
    [("Mat2", 2, 2), ("Mat3", 3, 3), ("Mat3A", 3, 3), ("Mat4", 4, 4), ("Affine3A", 4, 3)];

struct Generator {
    rng: fastrand::Rng,
    code: String,
    nested: Vec<Shape>,
}

impl Generator {
    fn shape(&mut self, depth: u32) -> Shape {
        match self.rng.u8(..if depth < 2 { 14 } else { 9 }) {
            0..=2 => Shape::Scalar(self.rng.choice(SCALARS).unwrap()),
            3 | 4 => self
                .rng
                .choice(VECTORS)
                .map(|(ty, scalar, len)| Shape::Vector(ty, scalar, len))
                .unwrap(),
            5 => self
                .rng
                .choice(MATRICES)
                .map(|(ty, columns, rows)| Shape::Matrix(ty, columns, rows))
                .unwrap(),
            6 => Shape::Halves(self.rng.usize(0..11)),
            7 => Shape::Wide(self.rng.choice(["u64", "i64"]).unwrap()),
            8 => self.rng.choice([Shape::Handle, Shape::Enum]).unwrap(),
            9..=11 => match self.shape(depth + 1) {
                Shape::Halves(0) => Shape::Halves(3),
                element => Shape::Array(Box::new(element), self.rng.usize(1..6)),
            },
            12 if !self.nested.is_empty() && depth == 0 => {
                self.rng.choice(&self.nested).unwrap().clone()
            }
            _ => {
                let fields = self.fields(depth + 1);
                let shape =
                    self.declare(format!("Nested{}", self.nested.len()), "GpuValue", fields);
                self.nested.push(shape.clone());
                shape
            }
        }
    }

    fn fields(&mut self, depth: u32) -> Vec<Shape> {
        (0..self.rng.usize(1..6 - depth as usize)).map(|_| self.shape(depth)).collect()
    }

    fn declare(&mut self, name: String, derive: &str, fields: Vec<Shape>) -> Shape {
        writeln!(self.code, "#[derive({derive})] struct {name} {{").unwrap();
        for (index, field) in fields.iter().enumerate() {
            let attribute = if derive == "GpuValue" {
                ""
            } else {
                self.rng.choice(["#[gpu]", "#[gpu(Once)]"]).unwrap()
            };
            writeln!(self.code, "{attribute} f{index}: {},", rust_type(field)).unwrap();
        }
        self.code += "}\n";
        Shape::Struct(name, fields)
    }

    fn value(&mut self, shape: &Shape) -> Value {
        let bits = self.rng.u64(..);
        let leaf = |expression, scalars: &[(&str, u32)]| Value {
            expression,
            scalars: scalars.iter().map(|&(path, bits)| (path.into(), bits)).collect(),
        };
        let (low, high) = (bits as u32, (bits >> 32) as u32);
        match shape {
            Shape::Scalar(ty) => {
                let (literal, word) = match *ty {
                    "f32" => (format!("{}.5f32", low % 999), ((low % 999) as f32 + 0.5).to_bits()),
                    "bool" => ((low % 2 == 1).to_string(), low % 2),
                    "u8" => (format!("{}u8", low as u8), (low as u8).into()),
                    "i8" => (format!("{}i8", low as i8), low as i8 as u32),
                    "u16" => (format!("{}u16", low as u16), (low as u16).into()),
                    "i16" => (format!("{}i16", low as i16), low as i16 as u32),
                    "i32" => (format!("{}i32", low as i32), low),
                    _ => (format!("{low}u32"), low),
                };
                leaf(literal, &[("", word)])
            }
            Shape::Wide(ty) => leaf(
                format!("{ty}::from_le_bytes({:?})", bits.to_le_bytes()),
                &[(".x", low), (".y", high)],
            ),
            Shape::Handle => leaf(
                format!("Handle::from_bits({bits})"),
                &[(".index", low), (".generation", high)],
            ),
            Shape::Enum => leaf(
                format!("Mood::{}", ["Calm", "Cross"][low as usize % 2]),
                &[("", [3, -7i32 as u32][low as usize % 2])],
            ),
            Shape::Halves(0) => {
                leaf(format!("f16::from_bits({})", low as u16), &[("", (low as u16).into())])
            }
            Shape::Halves(len) => {
                let halves: Vec<u32> = (0..*len).map(|_| self.rng.u16(..).into()).collect();
                let word = |(index, pair): (usize, &[u32])| {
                    (
                        if *len > 2 { format!("[{index}]") } else { String::new() },
                        pair[0] | pair.get(1).unwrap_or(&0) << 16,
                    )
                };
                Value {
                    expression: format!("{halves:?}.map(f16::from_bits)"),
                    scalars: halves.chunks(2).enumerate().map(word).collect(),
                }
            }
            Shape::Vector(ty, scalar, len) => {
                let array = self.value(&Shape::Array(Box::new(Shape::Scalar(scalar)), *len));
                Value { expression: format!("<{ty}>::from({})", array.expression), ..array }
            }
            Shape::Matrix(ty, columns, rows) => {
                let array = self.value(&Shape::Array(
                    Box::new(Shape::Array(Box::new(Shape::Scalar("f32")), *rows)),
                    *columns,
                ));
                Value {
                    expression: format!("glam::{ty}::from_cols_array_2d(&{})", array.expression),
                    ..array
                }
            }
            Shape::Array(element, len) => self.compound(
                ("[", "]"),
                (0..*len).map(|index| (String::new(), format!("[{index}]"), &**element)),
            ),
            Shape::Struct(name, fields) => {
                let parts = fields
                    .iter()
                    .enumerate()
                    .map(|(index, field)| (format!("f{index}: "), format!(".f{index}"), field));
                self.compound((&format!("{name} {{"), "}"), parts)
            }
        }
    }

    /// Each part is its Rust label, its WGSL suffix and its shape.
    fn compound<'a>(
        &mut self,
        (open, close): (&str, &str),
        parts: impl Iterator<Item = (String, String, &'a Shape)>,
    ) -> Value {
        let mut whole = Value { expression: open.into(), scalars: Vec::new() };
        for (label, suffix, shape) in parts {
            let part = self.value(shape);
            whole.expression += &format!("{label}{}, ", part.expression);
            whole.scalars.extend(
                part.scalars.into_iter().map(|(path, bits)| (format!("{suffix}{path}"), bits)),
            );
        }
        whole.expression += close;
        whole
    }
}

fn rust_type(shape: &Shape) -> String {
    match shape {
        Shape::Scalar(ty) | Shape::Vector(ty, ..) | Shape::Wide(ty) => ty.to_string(),
        Shape::Matrix(ty, ..) => format!("glam::{ty}"),
        Shape::Halves(0) => "f16".into(),
        Shape::Halves(len) => format!("[f16; {len}]"),
        Shape::Handle => "Handle".into(),
        Shape::Enum => "Mood".into(),
        Shape::Array(element, len) => format!("[{}; {len}]", rust_type(element)),
        Shape::Struct(name, _) => name.clone(),
    }
}

fn main() {
    let mut generator =
        Generator { rng: fastrand::Rng::with_seed(11), code: String::new(), nested: Vec::new() };
    let mut batches = String::new();
    for batch in 0..SHAPES / PER_SHADER {
        let (mut interface, mut bundle, mut reads, mut words) =
            (String::new(), String::new(), String::new(), Vec::new());
        for index in batch * PER_SHADER..(batch + 1) * PER_SHADER {
            let fields = generator.fields(0);
            let shape = generator.declare(format!("Shape{index}"), "SceneStore", fields);
            let value = generator.value(&shape);
            interface += &format!(".component::<Shape{index}>()");
            bundle += &format!("{}, ", value.expression);
            reads += &format!("let v{index} = shape{index}_at(row);");
            for (path, bits) in value.scalars {
                reads += &format!("put(bitcast<u32>(v{index}{path}));");
                words.push(bits);
            }
        }
        writeln!(batches, "|gpu| check(gpu, ShaderInterface::new(){interface}, || ({bundle}), {reads:?}, &{words:?}),").unwrap();
    }
    let code = format!("{}\nconst BATCHES: &[fn(&Gpu)] = &[{batches}];", generator.code);
    std::fs::write(
        std::path::Path::new(&std::env::var_os("OUT_DIR").unwrap()).join("shapes.rs"),
        code,
    )
    .unwrap();
    println!("cargo::rerun-if-changed=build.rs");
}
