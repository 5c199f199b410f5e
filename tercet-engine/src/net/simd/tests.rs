use super::*;

#[test]
fn bf16_keeps_eight_bits_of_each_value_on_every_path() {
    struct Widen(Bf16s);
    impl Kernel for Widen {
        type Output = [F32s; 2];

        fn run<S: Simd>(self, simd: S) -> [F32s; 2] {
            simd.widen(self.0)
        }
    }
    let first = F32s(std::array::from_fn(|lane| lane as f32 - 7.0));
    let both = Bf16s::round(&first, &F32s([-1.006; 16]));
    for path in Isa::available() {
        assert_eq!(path.run(Widen(both)), [first, F32s([-1.0 - 1.0 / 128.0; 16])], "{}", path.name());
    }
}

#[test]
fn a_compressed_list_has_each_differing_bit_in_order() {
    const FROM: [u64; 4] = [0, 0x0123_4567_89ab_cdef, 5, 1 << 63];
    const TO: [u64; 4] = [u64::MAX, 0xff00_ff00_0000_ffff, 5, 1];
    struct List;
    impl Kernel for List {
        type Output = Option<Vec<Change>>;

        fn run<S: Simd>(self, simd: S) -> Self::Output {
            let mut list = [Change::default(); 256];
            let count = simd.list_changes(&FROM, &TO, &[0, 1, 3], &mut list)?;
            Some(list[..count].to_vec())
        }
    }
    let bit = |words: [u64; 4], feature: u16| (words[usize::from(feature / 64)] >> (feature % 64) & 1) as i16;
    let all = (0..256).map(|feature| Change { feature, sign: bit(TO, feature) - bit(FROM, feature) });
    let plain: Vec<Change> = all.filter(|change| change.sign != 0).collect();
    for list in Isa::available().into_iter().filter_map(|path| path.run(List)) {
        assert_eq!(list, plain);
    }
}
