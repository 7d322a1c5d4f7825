//! A ring of the latest values, so that an endless stream takes no more memory.

/// The last `N` values, each under a key that is not 0.
#[derive(Clone, Debug)]
pub(crate) struct Recent<T, const N: usize> {
    keys: [u64; N],
    values: [T; N],
    next: usize,
    len: usize,
}

impl<T: Copy + Default, const N: usize> Default for Recent<T, N> {
    fn default() -> Self {
        Self { keys: [0; N], values: [T::default(); N], next: 0, len: 0 }
    }
}

impl<T, const N: usize> Recent<T, N> {
    #[inline]
    pub(crate) fn insert(&mut self, key: u64, value: T) -> &mut T {
        let slot = self.next;
        (self.next, self.len) = ((slot + 1) % N, N.min(self.len + 1));
        (self.keys[slot], self.values[slot]) = (key, value);
        &mut self.values[slot]
    }

    /// The keys and values, newest first. A key that was forgotten is 0.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        self.slots().map(|slot| (self.keys[slot], &self.values[slot]))
    }

    /// The slots in use, newest first.
    #[inline]
    fn slots(&self) -> impl Iterator<Item = usize> {
        (1..=self.len).map(|age| (self.next + N - age) % N)
    }

    /// The newest slot with this key whose value passes `test`.
    #[inline]
    fn slot(&self, key: u64, mut test: impl FnMut(&T) -> bool) -> Option<usize> {
        if key == 0 {
            return None;
        }
        self.slots().find(|&slot| self.keys[slot] == key && test(&self.values[slot]))
    }

    #[inline]
    pub(crate) fn get(&mut self, key: u64) -> Option<&mut T> {
        self.slot(key, |_| true).map(|slot| &mut self.values[slot])
    }

    /// Forgets the newest value with this key that passes `test`, and says if there was one.
    #[inline]
    pub(crate) fn take(&mut self, key: u64, test: impl FnMut(&T) -> bool) -> bool {
        self.slot(key, test).map(|slot| self.keys[slot] = 0).is_some()
    }

    /// Forgets every value that passes `test`.
    #[inline]
    pub(crate) fn forget(&mut self, test: impl Fn(&T) -> bool) {
        for (key, value) in self.keys.iter_mut().zip(&self.values) {
            *key = if test(value) { 0 } else { *key };
        }
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }
}
