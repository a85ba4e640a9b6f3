//! The columns of `--keep`.

use std::borrow::Cow;

use arrow::{array::ArrayRef, datatypes::DataType};

use super::{
    builder::ColumnBuilder,
    numbers_and_lists::{Boolean, Float64, Int32, Int64, Timestamp},
    text::Text,
};
use crate::{
    config::KeepType,
    input::{Unreadable, Value, read_bool, time},
};

pub(super) fn data_type(kind: KeepType) -> DataType {
    KeptBuilder::new(kind).finish().data_type().clone()
}

pub(super) enum KeptBuilder {
    Text(Text),
    Int(Int64),
    Int32(Int32),
    Float(Float64),
    Bool(Boolean),
    Timestamp(Timestamp),
}

impl KeptBuilder {
    pub fn new(kind: KeepType) -> Self {
        match kind {
            KeepType::String => Self::Text(Text::default()),
            KeepType::Int => Self::Int(Int64::default()),
            KeepType::Int32 => Self::Int32(Int32::default()),
            KeepType::Float => Self::Float(Float64::default()),
            KeepType::Bool => Self::Bool(Boolean::default()),
            KeepType::Timestamp => Self::Timestamp(Timestamp::default()),
        }
    }

    /// Adds `value`, or null if it is not of the column's type. Gives the bytes of its text.
    pub fn push(&mut self, value: Value<'_>) -> Result<usize, Unreadable> {
        fn add<T>(
            read: Result<Option<T>, Unreadable>,
            push: impl FnOnce(Option<T>) -> usize,
        ) -> Result<usize, Unreadable> {
            let is_read = read.is_ok();
            let size = push(read.unwrap_or(None));
            is_read.then_some(size).ok_or(Unreadable)
        }
        match self {
            Self::Text(column) => add(Ok(spelled(value)), |text| column.push(text)),
            Self::Int(column) => add(value.integer(), |number| column.push(number)),
            Self::Int32(column) => add(value.int32(), |number| column.push(number)),
            Self::Float(column) => add(parsed(value, |text| text.parse().ok()), |number| {
                column.push(number)
            }),
            Self::Bool(column) => add(read_bool(value), |truth| column.push(truth)),
            Self::Timestamp(column) => add(time::read(value), |time| column.push(time)),
        }
    }

    pub fn variable_size(&self) -> usize {
        if let Self::Text(column) = self {
            column.variable_size()
        } else {
            0
        }
    }

    pub fn finish(&mut self) -> ArrayRef {
        match self {
            Self::Text(column) => column.finish(),
            Self::Int(column) => column.finish(),
            Self::Int32(column) => column.finish(),
            Self::Float(column) => column.finish(),
            Self::Bool(column) => column.finish(),
            Self::Timestamp(column) => column.finish(),
        }
    }
}

fn spelled(value: Value<'_>) -> Option<Cow<'_, str>> {
    match value {
        Value::Null | Value::Text("") => None,
        Value::Text(text) | Value::Json(text) => Some(text.into()),
        Value::Int(number) => Some(number.to_string().into()),
        Value::Time(micros) => jiff::Timestamp::from_microsecond(micros)
            .ok()
            .map(|time| time.to_string().into()),
    }
}

fn parsed<T>(
    value: Value<'_>,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>, Unreadable> {
    match spelled(value).as_deref().map(str::trim) {
        None | Some("" | "-") => Ok(None),
        Some(text) => parse(text).map(Some).ok_or(Unreadable),
    }
}
