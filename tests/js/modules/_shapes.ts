interface Square {
  side: number;
}

export type { Square };

export function area({ side }: Square): number {
  return side * side;
}
