//! Byte counts as people write and read them, and the sizes of buffers.

/// Reads `512`, `64MiB`, `1.5 GB` or `2g`. A bare `K`, `M`, `G` or `T` is a power of 1024.
pub(crate) fn parse_size(text: &str) -> Result<u64, String> {
    let split = text.find(|c: char| c.is_ascii_alphabetic());
    let (number, unit) = text.split_at(split.unwrap_or(text.len()));
    let scale = match unit.trim().to_ascii_lowercase().as_str() {
        "" | "b" => Some(1.0),
        "k" | "kib" => Some(1024f64),
        "m" | "mib" => Some(1024f64.powi(2)),
        "g" | "gib" => Some(1024f64.powi(3)),
        "t" | "tib" => Some(1024f64.powi(4)),
        "kb" => Some(1e3),
        "mb" => Some(1e6),
        "gb" => Some(1e9),
        "tb" => Some(1e12),
        _ => None,
    };
    match (number.trim().parse::<f64>(), scale) {
        (Ok(number), Some(scale)) if number * scale >= 1.0 => Ok((number * scale) as u64),
        _ => Err("expected a size above zero, such as 512MiB or 2GB".into()),
    }
}

/// `67108864` as `64 MiB`.
pub(crate) fn show_size(bytes: u64) -> String {
    let units = [("GiB", 1u64 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];
    match units.into_iter().find(|&(_, scale)| bytes >= scale) {
        Some((unit, scale)) if bytes.is_multiple_of(scale) => format!("{} {unit}", bytes / scale),
        Some((unit, scale)) => format!("{:.1} {unit}", bytes as f64 / scale as f64),
        None => format!("{bytes} bytes"),
    }
}

/// The size of a buffer or a piece. Under the fuzzer it is `small`, which short inputs go past.
pub(crate) const fn unless_fuzzing(size: usize, small: usize) -> usize {
    if cfg!(fuzzing) { small } else { size }
}

/// A little more than `length`, so that the next batch seldom has to grow.
pub(crate) fn with_slack(length: usize) -> usize {
    length + length / 4 + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_and_shown() {
        assert_eq!(parse_size("64MiB"), Ok(64 << 20));
        assert_eq!(parse_size("1.5 gb"), Ok(1_500_000_000));
        assert_eq!(parse_size("2K"), Ok(2048));
        for bad in ["", "0", "-1", "MiB", "3 parsecs", "inf"] {
            assert!(parse_size(bad).is_err(), "{bad}");
        }
        assert_eq!(show_size(64 << 20), "64 MiB");
        assert_eq!(show_size(1536), "1.5 KiB");
    }
}
