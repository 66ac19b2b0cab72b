//! Sets held in raw words, for the loops that work on 64 members at once.

/// Adds `position` to the set.
#[inline]
pub fn set(bits: &mut [u64], position: usize) {
    bits[position / 64] |= 1 << (position % 64);
}

/// The positions of the set bits of the word at `index`.
#[inline]
pub fn ones(index: usize, mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(index * 64 + bit)
    })
}
