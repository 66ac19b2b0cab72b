/// The fare in cents.
pub fn fare(zones: u32, age: u32) -> Option<u32> {
    if zones == 0 {
        return None;
    }
    if cfg!(feature = "child") && age < 12 {
        return Some(100 * zones);
    }
    Some(200 * zones)
}

#[cfg(test)]
mod tests {
    use super::fare;

    fn adult(zones: u32) -> Option<u32> {
        fare(zones, 30)
    }

    #[test]
    fn basic() {
        assert_eq!(fare(0, 30), None);
    }

    #[test]
    fn far() {
        assert_eq!(adult(5), Some(1000));
    }
}
