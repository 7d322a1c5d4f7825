use ttysieve_scan::{AsciiSet, BLOCK, Kernel, Lanes, SHORT, Task, Vectors, bits, short};

const RANGES: [(u8, u8); 7] =
    [(0, 0x1f), (5, 5), (b'0', b';'), (b' ', 0x80), (0x7f, 0xff), (0xc2, 0xdf), (0, 0xfe)];

fn mask(bytes: &[u8], test: impl Fn(u8) -> bool) -> u64 {
    (0..bytes.len()).filter(|&at| test(bytes[at])).map(|at| 1 << at).sum()
}

fn check_lanes(lanes: impl Lanes, bytes: &[u8]) {
    assert_eq!(lanes.mask(), mask(bytes, |byte| !byte.is_ascii()));
    for wanted in [0, 0x1b, 0x7f, 0x80, 0xff] {
        assert_eq!(lanes.equal(wanted).mask(), mask(bytes, |byte| byte == wanted));
        assert_eq!(lanes.equal(wanted).any(), bytes.contains(&wanted));
    }
    for (low, high) in RANGES {
        assert_eq!(lanes.within(low, high).mask(), mask(bytes, |b| (low..=high).contains(&b)));
    }
    assert_eq!(lanes.only_bits(0x5f).equal(b'[').mask(), mask(bytes, |b| b & 0x5f == b'['));
    assert_eq!(lanes.with_bits(0x20).equal(b'{').mask(), mask(bytes, |b| b"[{".contains(&b)));
    let (one, other) = (lanes.within(10, 150), lanes.within(100, 200));
    assert_eq!(one.or(other).mask(), one.mask() | other.mask());
    assert_eq!(one.and(other).mask(), one.mask() & other.mask());
    assert_eq!(one.and_not(other).mask(), one.mask() & !other.mask());
}

struct CheckBlock([u8; BLOCK], u64);

impl Task for CheckBlock {
    type Output = ();

    fn run(self, kernel: impl Kernel) {
        let Self(bytes, some) = self;
        check_lanes(kernel.load(&bytes), &bytes);

        // On the heap, so that a sanitizer sees a read past the end.
        let start = bytes.repeat(2)[..some as usize % (BLOCK + 8)].to_vec();
        let padded = std::array::from_fn(|at| start.get(at).copied().unwrap_or(0x7f));
        assert_eq!(kernel.padded(&start, 0x7f), padded);

        let members = b"\0\x0f 09?@Hmz~\x7f";
        let outside = mask(&bytes, |byte| !members.contains(&byte));
        for candidates in [some, !some] {
            let found = kernel.outside(&AsciiSet::of(members), &bytes, candidates);
            assert_eq!(found, outside & candidates);
        }

        let parity = (0..BLOCK).map(|at| u64::from((some << (63 - at)).count_ones() % 2) << at);
        assert_eq!(kernel.parity(some), parity.sum::<u64>());

        for keep in [some, 0, 0xfff, u64::MAX] {
            let (mut out, kept) = ([0; BLOCK], Vec::from_iter(bits(keep).map(|at| bytes[at])));
            kernel.pack(&bytes, keep, &mut out);
            assert_eq!(out[..kept.len()], kept);
        }
    }
}

#[test]
fn every_kernel_classifies_every_byte_in_every_place() {
    let mut rng = fastrand::Rng::with_seed(1);
    for first in 0..=u8::MAX {
        let rising = std::array::from_fn(|at| first.wrapping_add(at as u8));
        for bytes in [rising, std::array::from_fn(|_| rng.u8(..))] {
            check_lanes(short(bytes.first_chunk().unwrap()), &bytes[..SHORT]);
            Vectors::all().for_each(|vectors| vectors.run(CheckBlock(bytes, rng.u64(..))));
        }
    }
}

#[test]
fn the_target_has_its_own_kernel_and_the_plain_one() {
    let names: Vec<_> = Vectors::all().map(Vectors::name).collect();
    let own = match std::env::consts::ARCH {
        "x86_64" => "sse2",
        "aarch64" => "neon",
        _ if cfg!(target_feature = "simd128") => "simd128",
        _ => "words",
    };
    assert!(names.contains(&own) && names.contains(&"words"), "{names:?}");
    let forced = std::env::var("TTYSIEVE_KERNEL");
    assert_eq!(Vectors::detect().name(), forced.as_deref().unwrap_or(names[0]));
}
