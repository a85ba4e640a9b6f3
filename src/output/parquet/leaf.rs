//! An Arrow column as Parquet sees it: leaves, each with levels and the values that are there.

use arrow::{
    array::{Array, ArrayRef, AsArray, ListArray},
    buffer::NullBuffer,
    datatypes::DataType,
};

use crate::{
    error::{Error, Result},
    numbering::{NULL, Runs},
};

/// Repetition and definition levels.
#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct Levels {
    pub repetition: Runs,
    pub definition: Runs,
    pub max_repetition: u32,
    pub max_definition: u32,
    /// How many entries there are, and how many of them have no value.
    pub count: usize,
    pub nulls: usize,
}

impl Levels {
    fn of_flat() -> Self {
        Self {
            max_definition: 1,
            ..Self::default()
        }
    }

    /// Of a column that is no list.
    pub fn of_nulls(rows: usize, nulls: Option<&NullBuffer>) -> Self {
        let mut levels = Self::of_flat();
        for (start, end) in nulls.iter().flat_map(|it| it.valid_slices()) {
            levels.push(0, 0, start - levels.count);
            levels.push(0, 1, end - start);
        }
        levels.push(0, nulls.is_none().into(), rows - levels.count);
        levels
    }

    /// The same, by the runs of its keys, which lose those of [`NULL`].
    pub fn of_keys(rows: usize, keys: &mut Runs) -> Self {
        if !keys.0.iter().fold(false, |any, run| any | (run.0 == NULL)) {
            return Self::of_nulls(rows, None);
        }
        // With no branch, since nulls come where no processor foresees.
        let mut definition = vec![(0, 0); keys.0.len()];
        let (mut kept, mut nulls) = (0, 0);
        let (mut last, mut length, mut at) = (keys.0[0].0 != NULL, 0, 0);
        for run in 0..keys.0.len() {
            let (key, count) = keys.0[run];
            let is_present = key != NULL;
            (keys.0[kept], kept) = ((key, count), kept + usize::from(is_present));
            nulls += count * u32::from(!is_present);
            length = count + length * u32::from(is_present == last);
            (at, last) = (at + usize::from(is_present != last), is_present);
            definition[at] = (is_present.into(), length);
        }
        keys.0.truncate(kept);
        definition.truncate(at + 1);
        definition.shrink_to_fit();
        Self {
            definition: Runs(definition),
            count: rows,
            nulls: nulls as usize,
            ..Self::of_flat()
        }
    }

    #[inline(always)]
    fn push(&mut self, repetition: u32, definition: u32, count: usize) {
        if self.max_repetition > 0 {
            self.repetition.push(repetition, count);
        }
        self.definition.push(definition, count);
        self.count += count;
        self.nulls += if definition < self.max_definition {
            count
        } else {
            0
        };
    }

    pub fn joined<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            (all.max_repetition, all.max_definition) = (part.max_repetition, part.max_definition);
            all.repetition.0.extend_from_slice(&part.repetition.0);
            all.definition.0.extend_from_slice(&part.definition.0);
            all.count += part.count;
            all.nulls += part.nulls;
        }
        all
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        self.repetition.write_levels(self.max_repetition, out);
        self.definition.write_levels(self.max_definition, out);
    }

    pub fn size(&self) -> usize {
        self.repetition.size() + self.definition.size()
    }
}

/// The levels that the leaves of a list, or of a list of structs, share; and the items of each.
/// Inside a list, nothing is null.
pub(super) fn leaves_of_list(list: &ListArray) -> Result<(Levels, Vec<ArrayRef>)> {
    let (arrays, max_definition) = match list.values().data_type() {
        DataType::Struct(_) => (list.values().as_struct().columns(), 4),
        _ => (std::slice::from_ref(list.values()), 3),
    };
    if arrays
        .iter()
        .chain([list.values()])
        .any(|array| array.null_count() > 0)
    {
        return Err(Error::internal("a list holds a null"));
    }
    let mut levels = Levels {
        max_repetition: 1,
        max_definition,
        ..Levels::default()
    };
    let offsets = list.value_offsets();
    let mut row = 0;
    while row < list.len() {
        let items = (offsets[row + 1] - offsets[row]) as usize;
        let mut rows = 1;
        match (list.is_null(row), items) {
            (true, 0) => levels.push(0, 0, 1),
            (true, _) => return Err(Error::internal("a null list holds items")),
            (false, 0) => {
                if list.null_count() == 0 {
                    rows = offsets[row + 1..]
                        .iter()
                        .take_while(|&&end| end == offsets[row])
                        .count();
                }
                levels.push(0, 1, rows);
            }
            (false, _) => {
                levels.push(0, max_definition, 1);
                levels.push(1, max_definition, items - 1);
            }
        }
        row += rows;
    }
    let (start, end) = (offsets[0] as usize, offsets[list.len()] as usize);
    let items = arrays.iter().map(|array| array.slice(start, end - start));
    Ok((levels, items.collect()))
}
