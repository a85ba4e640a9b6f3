//! The builders of numbers, booleans, times and lists.

use std::{borrow::Cow, sync::Arc};

use arrow::{
    array::{ArrayRef, BooleanArray, ListArray, PrimitiveArray, StructArray},
    buffer::OffsetBuffer,
    datatypes::{
        ArrowPrimitiveType, DataType, Field, FieldRef, Fields, Float64Type, Int32Type, Int64Type,
        TimestampMicrosecondType,
    },
};

use super::{
    builder::{ColumnBuilder, Nulls},
    text::Text,
};
use crate::size::with_slack;

pub(super) struct Number<T: ArrowPrimitiveType> {
    values: Vec<T::Native>,
    nulls: Nulls,
}

pub(super) type Int32 = Number<Int32Type>;
pub(super) type Int64 = Number<Int64Type>;
pub(super) type Float64 = Number<Float64Type>;
pub(super) type Timestamp = Number<TimestampMicrosecondType>;

impl<T: ArrowPrimitiveType> Number<T> {
    #[inline(always)]
    pub fn push(&mut self, value: Option<T::Native>) -> usize {
        self.values.push(value.unwrap_or_default());
        self.nulls.push(value.is_some());
        0
    }
}

impl<T: ArrowPrimitiveType> Default for Number<T> {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            nulls: Nulls::default(),
        }
    }
}

impl<T: ArrowPrimitiveType> ColumnBuilder for Number<T> {
    fn data_type() -> DataType {
        match T::DATA_TYPE {
            DataType::Timestamp(unit, _) => DataType::Timestamp(unit, Some("UTC".into())),
            other => other,
        }
    }

    fn push_nulls(&mut self, rows: u32) {
        (0..rows).for_each(|_| _ = self.push(None));
    }

    fn finish(&mut self) -> ArrayRef {
        let room = Vec::with_capacity(with_slack(self.values.len()));
        let values = std::mem::replace(&mut self.values, room);
        let array = PrimitiveArray::<T>::new(values.into(), self.nulls.finish());
        Arc::new(array.with_data_type(Self::data_type()))
    }
}

#[derive(Default)]
pub(super) struct Boolean {
    /// Kept as `nulls` are, with a byte for each row.
    values: Nulls,
    nulls: Nulls,
}

impl Boolean {
    #[inline(always)]
    pub fn push(&mut self, value: Option<bool>) -> usize {
        self.values.push(value == Some(true));
        self.nulls.push(value.is_some());
        0
    }
}

impl ColumnBuilder for Boolean {
    fn data_type() -> DataType {
        DataType::Boolean
    }

    fn push_nulls(&mut self, rows: u32) {
        self.values.push_nulls(rows);
        self.nulls.push_nulls(rows);
    }

    fn finish(&mut self) -> ArrayRef {
        Arc::new(BooleanArray::new(self.values.bits(), self.nulls.finish()))
    }
}

/// Where each row's list ends among the items.
struct ListEnds {
    offsets: Vec<i32>,
    nulls: Nulls,
}

impl Default for ListEnds {
    fn default() -> Self {
        Self {
            offsets: vec![0],
            nulls: Nulls::default(),
        }
    }
}

impl ListEnds {
    #[inline(always)]
    fn push(&mut self, items_so_far: usize, is_valid: bool) {
        self.offsets.push(items_so_far as i32);
        self.nulls.push(is_valid);
    }

    fn finish(&mut self, items: ArrayRef) -> ArrayRef {
        let room = Vec::with_capacity(with_slack(self.offsets.len()));
        let offsets = std::mem::replace(&mut self.offsets, room);
        self.offsets.push(0);
        let field = list_item(items.data_type().clone());
        Arc::new(ListArray::new(
            field,
            OffsetBuffer::new(offsets.into()),
            items,
            self.nulls.finish(),
        ))
    }
}

/// `element` is the name that the Parquet format asks for.
fn list_item(data_type: DataType) -> FieldRef {
    Arc::new(Field::new("element", data_type, true))
}

#[derive(Default)]
pub(super) struct TextList {
    ends: ListEnds,
    items: Text,
}

impl TextList {
    #[inline(always)]
    pub fn push(&mut self, list: Option<impl IntoIterator<Item = impl AsRef<str>>>) -> usize {
        let (is_valid, mut size) = (list.is_some(), 0);
        if let Some(list) = list {
            for item in list {
                size += self.items.push(Some(item));
            }
        }
        self.ends.push(self.items.len(), is_valid);
        size
    }
}

impl ColumnBuilder for TextList {
    fn data_type() -> DataType {
        DataType::List(list_item(DataType::Utf8))
    }

    fn push_nulls(&mut self, rows: u32) {
        (0..rows).for_each(|_| self.ends.push(self.items.len(), false));
    }

    fn variable_size(&self) -> usize {
        self.items.variable_size()
    }

    fn finish(&mut self) -> ArrayRef {
        self.ends.finish(self.items.finish())
    }
}

/// Lists of `{name, value}`.
#[derive(Default)]
pub(super) struct PairList {
    ends: ListEnds,
    names: Text,
    values: Text,
}

impl PairList {
    fn fields() -> Fields {
        ["name", "value"]
            .map(|name| Field::new(name, DataType::Utf8, true))
            .into_iter()
            .collect()
    }

    pub fn push<'a>(
        &mut self,
        list: Option<impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)>>,
    ) -> usize {
        let (is_valid, mut size) = (list.is_some(), 0);
        for (name, value) in list.into_iter().flatten() {
            size += 8 + self.names.push(Some(name)) + self.values.push(Some(value));
        }
        self.ends.push(self.names.len(), is_valid);
        size
    }
}

impl ColumnBuilder for PairList {
    fn data_type() -> DataType {
        DataType::List(list_item(DataType::Struct(Self::fields())))
    }

    fn push_nulls(&mut self, rows: u32) {
        (0..rows).for_each(|_| self.ends.push(self.names.len(), false));
    }

    fn variable_size(&self) -> usize {
        self.names.variable_size() + self.values.variable_size() + 8 * self.names.len()
    }

    fn finish(&mut self) -> ArrayRef {
        let pairs = StructArray::new(
            Self::fields(),
            vec![self.names.finish(), self.values.finish()],
            None,
        );
        self.ends.finish(Arc::new(pairs))
    }
}
