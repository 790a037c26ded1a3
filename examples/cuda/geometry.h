typedef struct { float x, y, z; } Point;
typedef struct { double low[3], high[3]; } Box;
typedef struct { char letter; short number; } Tag;
