//! Runs of equal numbers.

/// A sequence of numbers, as each value with how often it repeats.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Runs<T = u32>(pub Vec<(T, u32)>);

impl<T: Copy + PartialEq> Runs<T> {
    pub fn of<V: Copy + PartialEq + Into<T>>(values: &[V]) -> Self {
        const STEP: usize = 16;
        let Some(&(mut last)) = values.first() else {
            return Self(Vec::new());
        };
        let changes = (values.iter().zip(&values[1..])).map(|(a, b)| u32::from(a != b));
        let mut runs = vec![(last.into(), 0); changes.sum::<u32>() as usize + 1];
        if let [only] = &mut runs[..] {
            only.1 = values.len() as u32;
            return Self(runs);
        }
        let (mut at, mut count) = (0, 0);
        for some in values.chunks(STEP) {
            if let Ok(all) = <&[V; STEP]>::try_from(some)
                && all.iter().fold(true, |is_same, &it| is_same & (it == last))
            {
                count += STEP as u32;
                runs[at].1 = count;
                continue;
            }
            // With no branch, since short runs end where no processor foresees.
            for &value in some {
                let is_new = value != last;
                (at, last) = (at + usize::from(is_new), value);
                count = std::hint::select_unpredictable(is_new, 1, count + 1);
                runs[at] = (value.into(), count);
            }
        }
        Self(runs)
    }

    #[inline]
    pub fn push(&mut self, value: T, count: usize) {
        match self.0.last_mut() {
            _ if count == 0 => {}
            Some((last, length)) if *last == value => *length += count as u32,
            _ => self.0.push((value, count as u32)),
        }
    }

    pub fn size(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}
