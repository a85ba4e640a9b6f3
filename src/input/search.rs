//! Finding some bytes among 64 at once.
#![allow(unsafe_code)]

pub(super) const WIDTH: usize = 64;

pub(super) trait Search: Copy {
    /// A bit for each place of `window` that holds one of `bytes` or a byte under `below`, the first
    /// lowest.
    fn mask_with_low<const N: usize>(self, window: &[u8; WIDTH], bytes: [u8; N], below: u8) -> u64;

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
pub(super) struct Portable;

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
        hits.as_chunks().0.iter().rfold(0, |mask, &eight| {
            // The product gathers the lowest bit of each byte in the top byte.
            mask << 8 | u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
        })
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) use avx2::Avx2;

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
    }

    impl Search for Avx2 {
        #[inline(always)]
        fn mask_with_low<const N: usize>(
            self,
            window: &[u8; WIDTH],
            bytes: [u8; N],
            below: u8,
        ) -> u64 {
            let mut mask = 0;
            for (half, shift) in window.as_chunks::<32>().0.iter().zip([0, 32]) {
                // SAFETY: `detect` saw AVX2. `half` is 32 readable bytes, and the load needs no
                // alignment.
                let hits = unsafe {
                    let (half, mut hits) = (
                        _mm256_loadu_si256(half.as_ptr().cast()),
                        _mm256_setzero_si256(),
                    );
                    if let Some(highest) = below.checked_sub(1) {
                        let capped = _mm256_min_epu8(half, _mm256_set1_epi8(highest as i8));
                        hits = _mm256_cmpeq_epi8(half, capped);
                    }
                    for byte in bytes {
                        hits = _mm256_or_si256(
                            hits,
                            _mm256_cmpeq_epi8(half, _mm256_set1_epi8(byte as i8)),
                        );
                    }
                    _mm256_movemask_epi8(hits)
                };
                mask |= u64::from(hits as u32) << shift;
            }
            mask
        }
    }
}
