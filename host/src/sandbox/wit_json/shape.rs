//! A WIT value type written out as a tree, within a bound: a few type definitions can describe an enormous one.

use wasmtime::component::Type;

use super::Unsupported;

/// Types and names in one function.
const MAX_PARTS: usize = 2_000;
const MAX_DEPTH: usize = 24;

pub type Cases = Vec<(String, Option<Shape>)>;

#[derive(Debug)]
pub enum Shape {
    Bool,
    Integer {
        bits: u32,
        signed: bool,
    },
    Float32,
    Float64,
    Char,
    String,
    List(Box<Shape>),
    FixedList(Box<Shape>, usize),
    /// The key and value of each entry, as a tuple.
    Map(Box<Shape>),
    Record(Vec<(String, Shape)>),
    Tuple(Vec<Shape>),
    Variant(Cases),
    Enum(Vec<String>),
    Option(Box<Shape>),
    /// The cases `ok` and `err`.
    Result(Cases),
    Flags(Vec<String>),
}

impl Shape {
    pub fn is_option(&self) -> bool {
        matches!(self, Self::Option(_))
    }
}

pub fn integer_range(bits: u32, signed: bool) -> (i64, u64) {
    if signed { (i64::MIN >> (64 - bits), u64::MAX >> (65 - bits)) } else { (0, u64::MAX >> (64 - bits)) }
}

#[derive(Default)]
pub struct Reader {
    parts: usize,
}

impl Reader {
    pub fn read(&mut self, ty: &Type, depth: usize) -> Result<Shape, Unsupported> {
        self.count(1)?;
        if depth > MAX_DEPTH {
            return Err(Unsupported::TooLarge);
        }
        let depth = depth + 1;
        let integer = |bits, signed| Shape::Integer { bits, signed };
        Ok(match ty {
            Type::Bool => Shape::Bool,
            Type::S8 => integer(8, true),
            Type::U8 => integer(8, false),
            Type::S16 => integer(16, true),
            Type::U16 => integer(16, false),
            Type::S32 => integer(32, true),
            Type::U32 => integer(32, false),
            Type::S64 => integer(64, true),
            Type::U64 => integer(64, false),
            Type::Float32 => Shape::Float32,
            Type::Float64 => Shape::Float64,
            Type::Char => Shape::Char,
            Type::String => Shape::String,
            Type::List(list) => Shape::List(self.read(&list.ty(), depth)?.into()),
            Type::FixedLengthList(list) => Shape::FixedList(self.read(&list.ty(), depth)?.into(), list.len() as usize),
            Type::Map(map) => Shape::Map(self.tuple([map.key(), map.value()].into_iter(), depth + 1)?.into()),
            Type::Record(record) => Shape::Record(self.fields(record.fields().map(|f| (f.name, f.ty)), depth)?),
            Type::Tuple(tuple) => self.tuple(tuple.types(), depth)?,
            Type::Variant(variant) => Shape::Variant(self.cases(variant.cases().map(|c| (c.name, c.ty)), depth)?),
            Type::Enum(names) => Shape::Enum(names.names().map(|name| self.name(name)).collect::<Result<_, _>>()?),
            Type::Flags(names) => Shape::Flags(names.names().map(|name| self.name(name)).collect::<Result<_, _>>()?),
            Type::Option(option) => Shape::Option(self.read(&option.ty(), depth)?.into()),
            Type::Result(result) => Shape::Result(self.cases([("ok", result.ok()), ("err", result.err())], depth)?),
            Type::Own(_) | Type::Borrow(_) => return Err(Unsupported::Handle("a resource")),
            Type::Future(_) => return Err(Unsupported::Handle("a future")),
            Type::Stream(_) => return Err(Unsupported::Handle("a stream")),
            Type::ErrorContext => return Err(Unsupported::Handle("an error context")),
        })
    }

    pub fn fields<'t>(
        &mut self,
        fields: impl Iterator<Item = (&'t str, Type)>,
        depth: usize,
    ) -> Result<Vec<(String, Shape)>, Unsupported> {
        fields.map(|(name, ty)| Ok((self.name(name)?, self.read(&ty, depth)?))).collect()
    }

    fn tuple(&mut self, types: impl Iterator<Item = Type>, depth: usize) -> Result<Shape, Unsupported> {
        types.map(|ty| self.read(&ty, depth)).collect::<Result<_, _>>().map(Shape::Tuple)
    }

    fn cases<'t>(
        &mut self,
        cases: impl IntoIterator<Item = (&'t str, Option<Type>)>,
        depth: usize,
    ) -> Result<Cases, Unsupported> {
        let case = |(name, ty): (&str, Option<Type>)| {
            Ok((self.name(name)?, ty.map(|ty| self.read(&ty, depth + 1)).transpose()?))
        };
        cases.into_iter().map(case).collect()
    }

    fn name(&mut self, name: &str) -> Result<String, Unsupported> {
        self.count(1 + name.len() / 64).map(|()| name.to_owned())
    }

    fn count(&mut self, parts: usize) -> Result<(), Unsupported> {
        self.parts += parts;
        if self.parts > MAX_PARTS { Err(Unsupported::TooLarge) } else { Ok(()) }
    }
}
