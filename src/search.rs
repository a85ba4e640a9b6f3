//! Finding and comparing bytes, 64 at once.
#![allow(unsafe_code)]

pub(crate) const WIDTH: usize = 64;

pub(crate) trait Search: Copy {
    /// A bit for each place of `window` that holds one of `bytes` or a byte under `below`, the first
    /// lowest.
    fn mask_with_low<const N: usize>(self, window: &[u8; WIDTH], bytes: [u8; N], below: u8) -> u64;

    /// The same for the places where both have the same byte.
    fn mask_of_equal(self, a: &[u8; WIDTH], b: &[u8; WIDTH]) -> u64;

    /// The same for ASCII letters and digits, and for the later bytes of any other character.
    fn mask_of_words(self, window: &[u8; WIDTH]) -> u64;

    #[inline(always)]
    fn mask_of_any<const N: usize>(self, window: &[u8; WIDTH], bytes: [u8; N]) -> u64 {
        self.mask_with_low(window, bytes, 0)
    }

    #[inline(always)]
    fn mask(self, window: &[u8; WIDTH], byte: u8) -> u64 {
        self.mask_of_any(window, [byte])
    }
}

/// For any processor.
#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Search for Portable {
    #[inline(always)]
    fn mask_with_low<const N: usize>(self, window: &[u8; WIDTH], bytes: [u8; N], below: u8) -> u64 {
        // The compiler makes vector code of the comparisons.
        let mut hits = [0; WIDTH];
        if below > 0 {
            (hits.iter_mut().zip(window)).for_each(|(hit, &it)| *hit = u8::from(it < below));
        }
        for byte in bytes {
            (hits.iter_mut().zip(window)).for_each(|(hit, &it)| *hit |= u8::from(it == byte));
        }
        mask_of(hits)
    }

    fn mask_of_equal(self, a: &[u8; WIDTH], b: &[u8; WIDTH]) -> u64 {
        mask_of(std::array::from_fn(|at| u8::from(a[at] == b[at])))
    }

    fn mask_of_words(self, window: &[u8; WIDTH]) -> u64 {
        mask_of(window.map(|it| u8::from(it.is_ascii_alphanumeric() || it >> 6 == 2)))
    }
}

#[inline(always)]
fn mask_of(hits: [u8; WIDTH]) -> u64 {
    hits.as_chunks().0.iter().rfold(0, |mask, &eight| {
        // The product gathers the lowest bit of each byte in the top byte.
        mask << 8 | u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

#[cfg(target_arch = "x86_64")]
pub(crate) use avx2::Avx2;

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Search, WIDTH};

    /// Proof that the processor has AVX2, BMI, LZCNT and POPCNT: only `detect` makes one.
    #[derive(Clone, Copy)]
    pub struct Avx2(());

    impl Avx2 {
        #[inline]
        pub fn detect() -> Option<Self> {
            let present = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("lzcnt")
                && is_x86_feature_detected!("popcnt");
            present.then_some(Self(()))
        }

        /// Runs `job`. What is inlined into it is compiled for these features.
        #[inline(always)]
        pub fn enabled_for<R>(self, job: impl FnOnce() -> R) -> R {
            #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
            fn run<R>(job: impl FnOnce() -> R) -> R {
                job()
            }
            // SAFETY: `detect` saw every feature that `run` enables.
            unsafe { run(job) }
        }

        #[inline(always)]
        fn halves(self, window: &[u8; WIDTH]) -> [__m256i; 2] {
            let start = window.as_ptr().cast::<__m256i>();
            // SAFETY: `detect` saw AVX2. `window` holds both, and the loads need no alignment.
            unsafe { [_mm256_loadu_si256(start), _mm256_loadu_si256(start.add(1))] }
        }

        #[inline(always)]
        fn mask_of(self, low: __m256i, high: __m256i) -> u64 {
            // SAFETY: `detect` saw AVX2.
            let (low, high) = unsafe { (_mm256_movemask_epi8(low), _mm256_movemask_epi8(high)) };
            u64::from(low as u32) | u64::from(high as u32) << 32
        }

        /// The bytes of `half` that are among the `count` from `first`.
        #[inline(always)]
        fn within(self, half: __m256i, first: u8, count: i8) -> __m256i {
            // SAFETY: `detect` saw AVX2.
            unsafe {
                // The comparison is signed, so `first` is moved to the least number.
                let step = _mm256_set1_epi8(i8::MIN.wrapping_sub(first as i8));
                _mm256_cmpgt_epi8(
                    _mm256_set1_epi8(i8::MIN + count),
                    _mm256_add_epi8(half, step),
                )
            }
        }
    }

    impl Search for Avx2 {
        #[inline(always)]
        fn mask_with_low<const N: usize>(
            self,
            window: &[u8; WIDTH],
            bytes: [u8; N],
            below: u8,
        ) -> u64 {
            let mut halves = self.halves(window);
            for half in &mut halves {
                // SAFETY: `detect` saw AVX2.
                unsafe {
                    let mut hits = _mm256_setzero_si256();
                    if let Some(highest) = below.checked_sub(1) {
                        let capped = _mm256_min_epu8(*half, _mm256_set1_epi8(highest as i8));
                        hits = _mm256_cmpeq_epi8(*half, capped);
                    }
                    for byte in bytes {
                        hits = _mm256_or_si256(
                            hits,
                            _mm256_cmpeq_epi8(*half, _mm256_set1_epi8(byte as i8)),
                        );
                    }
                    *half = hits;
                }
            }
            self.mask_of(halves[0], halves[1])
        }

        #[inline(always)]
        fn mask_of_equal(self, a: &[u8; WIDTH], b: &[u8; WIDTH]) -> u64 {
            let (a, b) = (self.halves(a), self.halves(b));
            // SAFETY: `detect` saw AVX2.
            unsafe { self.mask_of(_mm256_cmpeq_epi8(a[0], b[0]), _mm256_cmpeq_epi8(a[1], b[1])) }
        }

        #[inline(always)]
        fn mask_of_words(self, window: &[u8; WIDTH]) -> u64 {
            let mut halves = self.halves(window);
            for half in &mut halves {
                // SAFETY: `detect` saw AVX2.
                unsafe {
                    let lower = _mm256_or_si256(*half, _mm256_set1_epi8(0x20));
                    let (letters, digits) =
                        (self.within(lower, b'a', 26), self.within(*half, b'0', 10));
                    *half = _mm256_or_si256(
                        _mm256_or_si256(letters, digits),
                        self.within(*half, 0x80, 64),
                    );
                }
            }
            self.mask_of(halves[0], halves[1])
        }
    }
}
