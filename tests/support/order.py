"""The shuffled order: an eight-round Feistel network over SplitMix64, walked until in range."""

WORD = 2**64 - 1


def mix(number):
    number = (number + 0x9E3779B97F4A7C15) & WORD
    number = ((number ^ (number >> 30)) * 0xBF58476D1CE4E5B9) & WORD
    number = ((number ^ (number >> 27)) * 0x94D049BB133111EB) & WORD
    return number ^ (number >> 31)


def shuffled_item(items, seed, epoch, position):
    half = 2 ** max(4, ((items - 1).bit_length() + 1) // 2)
    key = mix(mix(seed) ^ epoch)
    while True:
        left, right = divmod(position, half)
        for turn in range(8):
            left, right = right, left ^ (mix(key ^ (turn << 32) ^ right) % half)
        position = left * half + right
        if position < items:
            return position
